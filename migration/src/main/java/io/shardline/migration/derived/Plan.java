package io.shardline.migration.derived;

import com.google.common.hash.Hashing;
import io.shardline.config.BuildName;
import io.shardline.config.DerivedRule;
import io.shardline.config.Refresh;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Input;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.Topology;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A definition, and the build that is kept equal to it. */
record Plan(DerivedTable table, Definition definition, DerivedTable.Build build) {
    DerivedRule rule() {
        return table.rule();
    }

    BuildName name() {
        return new BuildName(table.name(), build.number());
    }

    /** The columns that the SELECTs give. */
    List<ColumnSchema> columns() {
        return Definition.filled(Objects.requireNonNull(build.table().schema()));
    }

    /** Whether its primary key is a number of no meaning. */
    boolean hasNumberedRows() {
        return columns().size()
                < Objects.requireNonNull(build.table().schema()).columns().size();
    }

    String columnList() {
        return columns().stream()
                .map(column -> SqlText.quoteName(column.name()))
                .collect(Collectors.joining(", "));
    }

    String sqlName() {
        return SqlText.quoteName(name().toString());
    }

    /** The DDL on the build that has stopped half way; null if there is none. */
    @Nullable
    String unfinishedIn(Topology topology) {
        Drift drift = Objects.requireNonNull(topology.database(table.database()))
                .drift()
                .get(name().toString());
        return drift == null ? null : drift.unfinished();
    }

    List<Input> inputs() {
        Units units = definition.units();
        return units == null ? List.of() : units.inputs();
    }

    /** With every copy of a broadcast table: they commit one after another, and a join may read any of them. */
    static Dataset rowsOf(Input input) {
        return Dataset.of(input.table());
    }

    Set<Part> sourceParts() {
        return inputs().stream()
                .flatMap(input -> rowsOf(input).parts().stream())
                .collect(Collectors.toSet());
    }

    Set<String> sourceServers() {
        return sourceParts().stream().map(Part::server).collect(Collectors.toSet());
    }

    /** Those that hold the build. */
    Set<String> targetServers() {
        return build.table().physicalTables().stream()
                .map(physical -> physical.shard().server())
                .collect(Collectors.toSet());
    }

    /** What is done under one basis says nothing under another. Only positions in the logs depend on where sources lie. */
    String basis() {
        return basis(sourceParts());
    }

    /** The basis if the sources lay in these tables. */
    String basis(Set<Part> parts) {
        List<Object> terms = new ArrayList<>(List.of(name(), rule().refresh().mode()));
        if (rule().refresh() instanceof Refresh.Incremental incremental) {
            terms.add(incremental.by());
        } else {
            parts.stream().map(Part::toString).sorted().forEach(terms::add);
            inputs().stream()
                    .flatMap(input -> rowsOf(input).schema().columns().stream())
                    .forEach(column -> terms.add(column.name() + " " + column.columnType()));
        }
        return Hashing.sha256()
                .hashString(terms.toString(), StandardCharsets.UTF_8)
                .toString();
    }

    /** Whether work under this plan can simply go on under the other. */
    boolean continuesAs(Plan other) {
        return rule().equals(other.rule())
                && build.isComplete() == other.build.isComplete()
                && basis().equals(other.basis())
                && targetServers().equals(other.targetServers());
    }
}
