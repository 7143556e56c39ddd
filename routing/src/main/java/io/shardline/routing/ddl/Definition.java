package io.shardline.routing.ddl;

import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The columns and constraints that a statement declares, as far as sharding bears on them. */
final class Definition {
    private static final Set<String> CONSTRAINT_KINDS = Functions.words("CHECK FOREIGN PRIMARY UNIQUE");
    private static final Set<String> OTHER_STARTS = Functions.words("CONSTRAINT FULLTEXT INDEX KEY PARTITION SPATIAL");

    private final List<ColumnSpec> columns = new ArrayList<>();
    private final List<List<String>> uniqueKeys = new ArrayList<>();
    private final List<ForeignKey> foreignKeys = new ArrayList<>();
    private List<String> primaryKey = List.of();
    private final List<Integer> schemaWideNames = new ArrayList<>();

    static boolean startsConstraint(Cursor element) {
        return CONSTRAINT_KINDS.contains(element.word())
                || OTHER_STARTS.contains(element.word())
                || element.sees("PERIOD", "FOR")
                || element.sees("VECTOR", "INDEX");
    }

    /** Reads a column, an index or a constraint. */
    void readElement(Cursor element) {
        if (!startsConstraint(element)) {
            readColumn(element);
            return;
        }
        int name = -1;
        if (element.accept("CONSTRAINT")) {
            element.accept("IF", "NOT", "EXISTS");
            if (!CONSTRAINT_KINDS.contains(element.word())) {
                name = element.position();
                element.skip();
            }
        }
        if (element.accept("PRIMARY")) {
            primaryKey = keyColumns(element);
            uniqueKeys.add(0, primaryKey);
        } else if (element.accept("UNIQUE")) {
            readUniqueKey(element);
        } else if (element.accept("FOREIGN", "KEY")) {
            boolean mariaDb = element.tokens().dialect().version().mariaDb();
            // MariaDB names the constraint after its index.
            element.accept("IF", "NOT", "EXISTS");
            if (name >= 0 || (mariaDb && !element.sees("("))) {
                schemaWideNames.add(name >= 0 ? name : element.position());
            }
            element.seek("(");
            List<String> own = ForeignKey.names(element.group());
            element.expect("REFERENCES");
            foreignKeys.add(ForeignKey.read(own, element));
        } else if (element.sees("CHECK")
                && name >= 0
                && !element.tokens().dialect().version().mariaDb()) {
            schemaWideNames.add(name);
        }
    }

    ColumnSpec readColumn(Cursor element) {
        ColumnSpec column = new ColumnSpec(element.fork());
        columns.add(column);
        if (column.unique()) {
            uniqueKeys.add(column.primary() ? 0 : uniqueKeys.size(), List.of(column.name()));
        }
        if (element.seek("REFERENCES")) {
            if (element.tokens().is(element.position() - 2, "CONSTRAINT")) {
                schemaWideNames.add(element.position() - 1);
            }
            element.skip();
            foreignKeys.add(ForeignKey.read(List.of(column.name()), element));
        }
        return column;
    }

    void readUniqueKey(Cursor key) {
        uniqueKeys.add(keyColumns(key));
    }

    /** A prefix or an expression gets the empty name, as in the catalog. */
    private static List<String> keyColumns(Cursor key) {
        key.seek("(");
        return key.group().split().stream()
                .map(part -> part.fork().seek("(") ? "" : part.name())
                .toList();
    }

    boolean isPrimary(ColumnSpec column) {
        return column.primary() || primaryKey.stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    List<ColumnSpec> columns() {
        return columns;
    }

    List<List<String>> uniqueKeys() {
        return uniqueKeys;
    }

    /** Only the primary key's name matters before the table exists. */
    List<String> uniqueKeyNames() {
        boolean hasPrimary = columns.stream().anyMatch(this::isPrimary);
        return IntStream.range(0, uniqueKeys.size())
                .mapToObj(index -> index == 0 && hasPrimary ? "PRIMARY" : "")
                .toList();
    }

    List<ForeignKey> foreignKeys() {
        return foreignKeys;
    }

    /** The tokens that name constraints of the kinds whose names must be unique in a schema. */
    List<Integer> schemaWideNames() {
        return schemaWideNames;
    }
}
