package io.shardline.routing.lex;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The parts of {@code sql_mode} that change how text is read, or how a value is compared or stored. */
public enum SqlMode {
    ALLOW_INVALID_DATES,
    ANSI_QUOTES,
    EMPTY_STRING_IS_NULL,
    HIGH_NOT_PRECEDENCE,
    IGNORE_SPACE,
    /** Another grammar. Sessions cannot turn it on. */
    MSSQL,
    NO_AUTO_VALUE_ON_ZERO,
    NO_BACKSLASH_ESCAPES,
    NO_ZERO_DATE,
    NO_ZERO_IN_DATE,
    ONLY_FULL_GROUP_BY,
    /** Another grammar. Sessions cannot turn it on. */
    ORACLE,
    PAD_CHAR_TO_FULL_LENGTH,
    PIPES_AS_CONCAT,
    SIMULTANEOUS_ASSIGNMENT,
    STRICT_ALL_TABLES,
    STRICT_TRANS_TABLES,
    TIME_ROUND_FRACTIONAL,
    TIME_TRUNCATE_FRACTIONAL;

    /** Parses {@code @@sql_mode} as a server prints it, with combination modes already expanded. */
    public static Set<SqlMode> parse(String value) {
        List<String> names = Arrays.asList(value.split(","));
        Set<SqlMode> modes = EnumSet.allOf(SqlMode.class);
        modes.removeIf(mode -> !names.contains(mode.name()));
        return modes;
    }
}
