package io.shardline.routing.lex;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The system variables that a session may set. The list names what is known to be safe on a shared connection, since
 * the backend account may have privileges that clients must not borrow.
 */
public final class SettableVariables {
    private static final Set<String> FOLLOW_THE_CLIENT = Set.of("""
            alter_algorithm big_tables block_encryption_mode bulk_insert_buffer_size character_set_client
            character_set_connection character_set_results check_constraint_checks collation_connection
            cte_max_recursion_depth default_regex_flags default_week_format div_precision_increment
            eq_range_index_dive_limit explicit_defaults_for_timestamp foreign_key_checks group_concat_max_len
            in_predicate_conversion_threshold information_schema_stats_expiry innodb_lock_wait_timeout
            innodb_snapshot_isolation innodb_strict_mode interactive_timeout join_buffer_size join_cache_level
            lc_messages lc_time_names lock_wait_timeout long_query_time max_error_count max_execution_time
            max_heap_table_size max_join_size max_length_for_sort_data max_recursive_iterations max_seeks_for_key
            max_sort_length max_statement_time net_read_timeout optimizer_prune_level optimizer_search_depth
            optimizer_switch optimizer_use_condition_selectivity query_cache_type range_optimizer_max_mem_size
            read_buffer_size read_rnd_buffer_size sort_buffer_size sql_big_selects sql_buffer_result sql_mode
            sql_notes sql_quote_show_create sql_safe_updates sql_select_limit sql_warnings standard_compliant_cte
            time_zone timestamp tmp_table_size unique_checks use_stat_tables windowing_use_high_precision
            wsrep_sync_wait""".split("\\s"));

    /** Variables that clients may set only to what they already are. */
    private static final Map<String, List<String>> FIXED = Map.of(
            "auto_increment_increment", List.of("1"),
            "auto_increment_offset", List.of("1"),
            "completion_type", List.of("0", "NO_CHAIN"),
            "default_storage_engine", List.of("INNODB"),
            "low_priority_updates", List.of("0", "OFF", "FALSE"),
            "profiling", List.of("0", "OFF", "FALSE"),
            "sql_auto_is_null", List.of("0", "OFF", "FALSE"),
            "sql_log_bin", List.of("1", "ON", "TRUE"),
            "storage_engine", List.of("INNODB"));

    private SettableVariables() {}

    public static boolean followsTheClient(String name) {
        return FOLLOW_THE_CLIENT.contains(name);
    }

    public static boolean changesNothing(String name, String value) {
        // The proxy does not offer session tracking, so there is nothing for those variables to choose.
        if (name.startsWith("session_track_")) {
            return true;
        }
        List<String> allowed = FIXED.get(name);
        String wanted = value.toUpperCase(Locale.ROOT);
        return allowed != null && (allowed.contains(wanted) || wanted.equals("DEFAULT"));
    }
}
