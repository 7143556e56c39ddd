package io.shardline.routing.stage;

import com.google.common.hash.Hashing;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.plan.Evaluation;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Objects;

/** A staged table as a server holds it. */
final class TemporaryTable implements Evaluation.Table {
    private static final byte[] NONE = {};
    private static final int DIGEST_DIGITS = 32;

    private final StagedTable table;
    private final String definition;
    private final String name;
    private final boolean reusable;

    /** @param number tells it from the evaluation's other tables */
    TemporaryTable(StagedTable table, int number, String definition, boolean reusable) {
        this.table = table;
        this.definition = definition;
        this.reusable = reusable;
        this.name = "staged_" + number + (reusable ? "_" + digest(definition) : "");
    }

    private static String digest(String definition) {
        return Hashing.sha256().hashUnencodedChars(definition).toString().substring(0, DIGEST_DIGITS);
    }

    @Override
    public boolean isReusable() {
        return reusable;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String logicalName() {
        return table.columns().stream()
                .map(StagedColumn::origin)
                .filter(Objects::nonNull)
                .map(StagedColumn.Origin::table)
                .findFirst()
                .orElse("<derived>");
    }

    String qualifiedName() {
        return Evaluation.SCHEMA + "." + name;
    }

    @Override
    public byte[] create() {
        return ("CREATE TEMPORARY TABLE " + qualifiedName() + " " + definition).getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public long bytes() {
        return table.bytes();
    }

    @Override
    public Iterator<Evaluation.Load> loads(int maxBytes, String timeZone) {
        return new Loads(qualifiedName(), table, maxBytes, timeZone);
    }

    @Override
    public ColumnDefinition withLogicalNames(ColumnDefinition column, Charset encoding) {
        StagedColumn.Origin origin = table.columns().stream()
                .filter(staged -> Arrays.equals(staged.name().getBytes(encoding), column.originalName()))
                .findFirst()
                .map(StagedColumn::origin)
                .orElse(null);
        if (origin == null) {
            return column.withOrigin(NONE, column.table(), NONE);
        }
        return new ColumnDefinition(
                origin.database().getBytes(encoding),
                origin.alias() == null ? column.table() : origin.alias().getBytes(encoding),
                origin.table().getBytes(encoding),
                column.name(),
                origin.column().getBytes(encoding),
                column.collation(),
                column.length(),
                column.type(),
                column.flags(),
                column.decimals());
    }
}
