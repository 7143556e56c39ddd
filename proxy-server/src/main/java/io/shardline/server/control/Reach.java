package io.shardline.server.control;

import io.shardline.catalog.move.Footprint;
import io.shardline.catalog.move.MovingTable;
import io.shardline.config.BuildName;
import io.shardline.config.Rules;
import io.shardline.config.UserRule;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that may touch a move's tables, told from their words alone, so that they can be held before they have
 * done anything. It errs towards too many, which only makes one wait.
 */
public final class Reach {
    private final Topology topology;
    private final Set<String> databases;
    private final Set<String> names;

    /** @param coming the rules that the move leads to */
    Reach(Collection<MovingTable> tables, Topology topology, Rules coming) {
        this.topology = topology;
        this.databases = tables.stream().map(MovingTable::database).collect(Collectors.toUnmodifiableSet());
        this.names = Stream.concat(
                        tables.stream().map(MovingTable::name),
                        topology.databases().stream()
                                .filter(database -> databases.contains(database.name()))
                                .flatMap(database -> indirectlyMoved(database, coming)))
                .flatMap(name -> Stream.concat(
                        Stream.of(name),
                        Stream.ofNullable(BuildName.parse(name)).map(BuildName::table)))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Triggers may write any table of their server, and all ids of a database move with its default shard. */
    private Stream<String> indirectlyMoved(LogicalDatabase database, Rules coming) {
        return Footprint.movesDefaultShard(database.name(), topology.rules(), coming)
                ? database.tables().stream().map(LogicalTable::name)
                : database.triggers().keySet().stream();
    }

    public boolean isOpenTo(UserRule user) {
        return databases.stream().anyMatch(user::mayUse);
    }

    public boolean covers(Tokens statement) {
        for (int i = 0; i < statement.count(); i++) {
            if (statement.kind(i).isName() && covers(statement.name(i))) {
                return true;
            }
        }
        return false;
    }

    private boolean covers(String name) {
        if (names.contains(name.toLowerCase(Locale.ROOT))) {
            return true;
        }
        for (LogicalDatabase database : topology.databases()) {
            if (database.view(name) != null
                    || database.routine(Routine.Kind.PROCEDURE, name) != null
                    || database.routine(Routine.Kind.FUNCTION, name) != null) {
                return true;
            }
        }
        return false;
    }
}
