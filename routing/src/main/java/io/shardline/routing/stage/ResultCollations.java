package io.shardline.routing.stage;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.ValueType.Coercibility;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/**
 * What metadata leaves open about the collation of a result's text, settled by where a collation can come from: a
 * column that the query reads, a COLLATE clause, a cast or the connection.
 */
final class ResultCollations {
    private final ServerVersion version;
    private final String connection;
    private final Set<String> ofColumns = new HashSet<>();
    private final Set<String> explicit = new HashSet<>();
    private final boolean casts;

    ResultCollations(Tokens query, List<ColumnSchema> sources, PlanContext context) {
        this.version = query.dialect().version();
        this.connection = context.connectionCollation();
        Set<String> names = new HashSet<>();
        boolean star = false;
        boolean implicit = false;
        for (int i = 0; i < query.count(); i++) {
            TokenKind kind = query.kind(i);
            if (query.is(i - 1, "COLLATE")) {
                explicit.add(query.name(i).toLowerCase(Locale.ROOT).replaceFirst("^utf8_", "utf8mb3_"));
            } else if (kind.isName() && !query.kind(i + 1).isLiteral()) {
                names.add(query.name(i).toLowerCase(Locale.ROOT));
            }
            star |= query.is(i, "*") && (query.is(i + 1, "FROM") || query.is(i + 1, ","));
            implicit |= kind == TokenKind.USER_VARIABLE || query.is(i, "CAST") || query.is(i, "CONVERT");
        }
        this.casts = implicit;
        for (ColumnSchema source : sources) {
            if (source.collation() != null
                    && (star || names.contains(source.name().toLowerCase(Locale.ROOT)))) {
                ofColumns.add(source.collation());
            }
        }
    }

    /** @param namesakes the tables' columns that it may be */
    String of(ColumnDefinition column, List<ColumnSchema> namesakes) {
        String reported = Collations.name(column.collation(), version);
        Set<String> candidates = new TreeSet<>();
        namesakes.stream()
                .filter(source -> source.collation() != null)
                .forEach(source -> candidates.add(source.collation()));
        candidates.removeIf(candidate -> !Collations.reportedAs(candidate).equals(reported));
        if (candidates.isEmpty() && reported != null) {
            candidates.addAll(ofColumns);
            candidates.add(connection);
            explicit.forEach(name -> candidates.add(qualified(name, reported)));
            candidates.removeIf(candidate -> !Collations.reportedAs(candidate).equals(reported));
        }
        if (reported == null || candidates.size() > 1) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("the collation of '"
                    + new String(column.name(), StandardCharsets.UTF_8) + "' cannot be told from a subquery's result");
        }
        return candidates.isEmpty() ? reported : candidates.iterator().next();
    }

    /** MariaDB lets a COLLATE clause leave out the character set. */
    private static String qualified(String name, String sibling) {
        return name.startsWith("uca") ? Collations.charsetOf(sibling) + "_" + name : name;
    }

    /** That of an expression with this collation. */
    Coercibility coercibility(String collation) {
        if (explicit.stream().anyMatch(name -> qualified(name, collation).equals(collation))) {
            return Coercibility.EXPLICIT;
        }
        return casts || ofColumns.contains(collation) || !collation.equals(connection)
                ? Coercibility.IMPLICIT
                : Coercibility.COERCIBLE;
    }
}
