package io.shardline.routing.view;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that define an existing view anew, on the stand-ins of other rules. */
public final class ViewRemake {
    private ViewRemake() {}

    /**
     * To be run in order, with the default shard's schema as the current one, and the view's collation as the
     * connection's. Fails if a table that it reads does not exist.
     */
    public static List<String> statements(
            View view, LogicalDatabase database, Topology topology, ServerVersion version) {
        View.Options options = view.options();
        Tokens query =
                ViewText.forSession(view, new Dialect(CharacterSet.UTF8MB4, Set.of(), version), options.collation());
        Rewrite sql = new Rewrite(query);
        StandIns standIns =
                new StandIns(name -> database(topology, name), name -> table(topology, name), database.defaultShard());
        standIns.apply(query, 0, sql);
        String create = "CREATE OR REPLACE ALGORITHM = " + options.algorithm() + " SQL SECURITY " + options.security()
                + " VIEW "
                + SqlText.quoteName(view.name()) + " AS " + sql.text(0, query.count())
                + (options.check() == null ? "" : " WITH " + options.check() + " CHECK OPTION");
        return Stream.concat(
                        standIns.preparations().stream()
                                .map(statement -> new String(statement.sql(), StandardCharsets.UTF_8)),
                        Stream.of(create))
                .toList();
    }

    private static LogicalDatabase database(Topology topology, @Nullable String name) {
        LogicalDatabase database = name == null ? null : topology.database(name);
        if (database == null) {
            throw ErrorCode.UNKNOWN_DATABASE.exception(String.valueOf(name));
        }
        return database;
    }

    private static LogicalTable table(Topology topology, TableName name) {
        LogicalTable table = database(topology, name.database()).tableOrView(name.name());
        if (table.schema() == null) {
            throw ErrorCode.NO_SUCH_TABLE.exception(table.database(), table.name());
        }
        return table;
    }

    /** The tables and views that a view names itself. */
    public static List<View.Table> namedBy(View view) {
        return TableNames.of(ViewText.lex(view.query().getBytes(StandardCharsets.UTF_8))).stream()
                .map(name -> new View.Table(Objects.requireNonNullElse(name.database(), ""), name.name()))
                .toList();
    }
}
