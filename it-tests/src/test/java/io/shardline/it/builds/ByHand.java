package io.shardline.it.builds;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.config.BuildName;
import io.shardline.config.Maintainer;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.Account;
import io.shardline.local.Ports;
import io.shardline.local.Wait;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.Proxy;
import io.shardline.server.ProxyOptions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A proxy that runs no maintainer, with a session of the application and one under the maintainer's account. */
final class ByHand implements AutoCloseable {
    private static final int RANGE_ROWS = 17;

    final Proxy proxy;
    final Connection app;
    final Connection maintainer;

    private final RulesLocation rules;

    ByHand(TestCluster cluster, RulesLocation rules) throws SQLException {
        this.rules = rules;
        this.proxy = Proxy.start(
                rules.open(), new ProxyOptions(Ports.loopback(0), Ports.loopback(0), 1, cluster.environment()));
        this.app = connect(TestCluster.APP);
        this.maintainer =
                connect(new Account(Maintainer.USER, Maintainer.password().value()));
    }

    Connection connect(Account account) throws SQLException {
        return Driver.MARIADB.connect(proxy.address().getPort(), account, "shop");
    }

    void edit(String yaml) {
        Topology before = proxy.topology();
        rules.write(yaml);
        Wait.until("the edit is in force", () -> !proxy.topology().rules().equals(before.rules()));
    }

    DerivedTable table(String name) {
        return proxy.topology().database("shop").derived(name);
    }

    Definition definition(String name) {
        Reading reading = Reading.of(proxy.topology(), table(name), proxy.dialect());
        assertThat(reading).as(name).isInstanceOf(Definition.class);
        return (Definition) reading;
    }

    /** Makes a build, range by range, and leaves it unpublished. */
    BuildName fill(String name) throws SQLException {
        Definition definition = definition(name);
        BuildName build = table(name).nextBuild();
        Sql.execute(maintainer, definition.create(build));
        LogicalTable target = proxy.topology().database("shop").table(build.toString());
        Units units = definition.units();
        if (units == null) {
            recompute(target, new Part(definition.select(), "TRUE"));
            return build;
        }
        List<String> after = null;
        do {
            String boundary = units.boundary(after, RANGE_ROWS);
            List<String> upTo = boundary == null
                    ? null
                    : literals(boundary).stream().findFirst().orElse(null);
            recompute(target, units.range(after, upTo));
            after = upTo;
        } while (after != null);
        return build;
    }

    void build(String name) throws SQLException {
        BuildName build = fill(name);
        Sql.execute(maintainer, definition(name).publish(build));
    }

    void recompute(LogicalTable build, Part part) throws SQLException {
        String name = SqlText.quoteName(build.name());
        String columns = Definition.filled(build.schema()).stream()
                .map(column -> SqlText.quoteName(column.name()))
                .collect(Collectors.joining(", "));
        try {
            Sql.execute(
                    maintainer,
                    "DELETE FROM " + name + " WHERE " + part.condition(),
                    "INSERT INTO " + name + " (" + columns + ") " + part.select());
        } catch (SQLException e) {
            throw new SQLException(part + ": " + e.getMessage(), e);
        }
    }

    List<List<String>> literals(String query) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = Sql.verbatim(maintainer);
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    String text = result.getString(i);
                    row.add(text == null ? "NULL" : result.getObject(i) instanceof Number ? text : "'" + text + "'");
                }
                rows.add(row);
            }
        }
        return rows;
    }

    @Override
    public void close() throws SQLException {
        app.close();
        maintainer.close();
        proxy.close();
    }
}
