package io.shardline.routing.derived;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import io.shardline.config.BuildName;
import io.shardline.config.DerivedRule;
import io.shardline.config.Maintainer;
import io.shardline.config.Refresh;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.BuildMark;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A derived table's SELECT, as far as the rules alone tell of it. Its methods may throw {@link RulesException}. */
final class Select {
    private static final int DIGEST_LENGTH = 16;

    final String database;
    final DerivedRule rule;
    final Tokens tokens;

    /** The tables and views that it names. */
    final Set<View.Table> named = new LinkedHashSet<>();

    private final Rules rules;

    /** An analysis knows the nodes of one tree only. */
    private final Supplier<Optional<Statement>> statement = Suppliers.memoize(() -> Optional.ofNullable(parse()));

    Select(Rules rules, String database, DerivedRule rule, Dialect dialect) {
        this.rules = rules;
        this.database = database;
        this.rule = rule;
        this.tokens = Lexer.lex(rule.select(), dialect);
        tokens.requireLast();
        if (!tokens.is(0, "SELECT") && !tokens.is(0, "WITH") && !tokens.is(0, "(")) {
            throw new RulesException("it is no SELECT");
        }
        Functions.refuseUnsafe(tokens);
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "INTO") || tokens.is(i, "?") || Syntax.startsLocking(tokens, i)) {
                throw new RulesException("it can have no INTO, placeholder or locking clause");
            }
        }
        TableNames.of(tokens).forEach(this::add);
    }

    private void add(TableName name) {
        String in = Objects.requireNonNullElse(name.database(), database);
        if (!rules.databases().containsKey(in) || BuildName.numberIn(name.name()) > 0) {
            throw new RulesException(
                    "it reads " + in + "." + name.name() + ", which is no table of the rules' databases");
        }
        named.add(new View.Table(in, name.name()));
    }

    boolean isRebuiltWhole() {
        return rule.refresh() instanceof Refresh.Full;
    }

    /** Without a semicolon or a comment at its end. */
    String text() {
        return tokens.source(0, tokens.count());
    }

    /** Null if the parser cannot read it though a server may, which a full refresh does not mind. */
    @Nullable
    Statement statement() {
        return statement.get().orElse(null);
    }

    private @Nullable Statement parse() {
        try {
            Statement read = StatementReader.read(tokens);
            if (!(read instanceof Statement.Read)) {
                throw new RulesException("it is no SELECT");
            }
            return read;
        } catch (SqlException unreadable) {
            if (!isRebuiltWhole() || unreadable.is(ErrorCode.LIMIT_EXCEEDED)) {
                throw unreadable;
            }
            return null;
        }
    }

    /** Null also if it names a view. */
    @Nullable
    Analysis analysis(Topology topology) {
        Statement parsed = statement();
        if (parsed == null || named.stream().anyMatch(table -> viewOf(table, topology) != null)) {
            return null;
        }
        PlanContext context = new PlanContext(
                Maintainer.in(rules), database, tokens.dialect(), "utf8mb4_general_ci", CharacterSet.UTF8MB4);
        return new Analysis(parsed, tokens, context, topology);
    }

    /** The tables that it reads, those behind views too. */
    List<View.Table> tables(Topology topology) {
        return named.stream()
                .flatMap(table -> {
                    View view = viewOf(table, topology);
                    return view == null ? Stream.of(table) : view.tables().stream();
                })
                .distinct()
                .toList();
    }

    static @Nullable View viewOf(View.Table table, Topology topology) {
        return databaseOf(table, topology).view(table.name());
    }

    static LogicalDatabase databaseOf(View.Table table, Topology topology) {
        return Objects.requireNonNull(topology.database(table.database()));
    }

    /** Checks what needs no source to exist. The members of a cycle would wait for each other for ever. */
    void requireForm(Topology topology) {
        meaning(topology);
        if (isRebuiltWhole()) {
            statement();
        } else {
            Nesting.require(this);
        }
    }

    /** Why it cannot be run yet; null if it can. */
    @Nullable
    String missingSource(Topology topology) {
        for (View.Table source : tables(topology)) {
            LogicalDatabase owner = databaseOf(source, topology);
            DerivedTable derived = owner.derived(source.name());
            if (derived != null && !servesItsRule(derived, topology, tokens.dialect())) {
                return "its source " + derived + " has yet to be built";
            }
            LogicalTable table = owner.isReserved(source.name()) ? null : owner.tableToDrop(source.name());
            if (table == null || table.schema() == null) {
                return "its source " + source.database() + "." + source.name() + " does not exist";
            }
            if (table.problem() != null) {
                return "its source " + table + " cannot be served: " + table.problem();
            }
        }
        return null;
    }

    /** Whether clients read a build of the SELECT that the rules now give. */
    static boolean servesItsRule(DerivedTable table, Topology topology, Dialect dialect) {
        DerivedTable.Build serving = table.serving();
        BuildMark mark = serving == null ? null : serving.mark();
        return mark != null
                && mark.meaning()
                        .equals(new Select(topology.rules(), table.database(), table.rule(), dialect)
                                .meaning(topology));
    }

    /** See {@link BuildMark#meaning}. Fails on a cycle. */
    String meaning(Topology topology) {
        return meaning(topology, new ArrayList<>(), new HashMap<>());
    }

    private String meaning(Topology topology, List<String> path, Map<String, String> known) {
        String name = database + "." + rule.name();
        if (path.contains(name)) {
            throw new RulesException("it is derived from itself: " + String.join(" <- ", path) + " <- " + name);
        }
        if (known.containsKey(name)) {
            return known.get(name);
        }
        path.add(name);
        List<String> parts = new ArrayList<>();
        IntStream.range(0, tokens.count()).forEach(i -> parts.add(tokens.source(i, i + 1)));
        for (View.Table table : named) {
            Stream.ofNullable(viewOf(table, topology)).forEach(view -> parts.add(view.query()));
        }
        for (View.Table table : tables(topology)) {
            DerivedTable source = databaseOf(table, topology).derived(table.name());
            if (source != null) {
                parts.add(new Select(rules, table.database(), source.rule(), tokens.dialect())
                        .meaning(topology, path, known));
            }
        }
        path.remove(name);
        known.put(name, digest(parts));
        return digest(parts);
    }

    static String digest(List<String> parts) {
        return Hashing.sha256()
                .hashString(String.join("\0", parts), StandardCharsets.UTF_8)
                .toString()
                .substring(0, DIGEST_LENGTH);
    }
}
