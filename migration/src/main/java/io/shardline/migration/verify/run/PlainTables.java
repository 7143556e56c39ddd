package io.shardline.migration.verify.run;

import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A schema of one endpoint, which may be a proxy. */
final class PlainTables implements Tables {
    private static final int ACCESS_DENIED = 1142;

    private final ServerPools servers;
    private final String server;
    private final String schema;
    private final Map<String, String> types = new TreeMap<>();

    PlainTables(ServerPools servers, String server, String schema) throws SQLException {
        this.servers = servers;
        this.server = server;
        this.schema = schema;
        if (list("SELECT schema_name, '' FROM information_schema.schemata WHERE schema_name = ?")
                .isEmpty()) {
            throw new VerifyException(
                    "There is no database '" + schema + "' on " + server + ", or the account may not see it");
        }
        list("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = ?"
                        + " AND table_type <> 'SEQUENCE'")
                .forEach(table -> types.put(table.getKey(), table.getValue()));
    }

    private List<Map.Entry<String, String>> list(String query) throws SQLException {
        return servers.with(
                server,
                connection ->
                        new Jdbc(connection).list(query, row -> Map.entry(row.getString(1), row.getString(2)), schema));
    }

    @Override
    public Set<String> names() {
        return types.keySet();
    }

    @Override
    public boolean isView(String name) {
        return "VIEW".equals(types.get(name));
    }

    @Override
    public Dataset dataset(String name) throws SQLException {
        Part part = new Part(server, schema, name);
        TableSchema table =
                servers.definition(part).orElseThrow(() -> new VerifyException("cannot read the columns of " + part));
        return Dataset.of(
                name, isView(name) ? new TableSchema(table.columns(), List.of(), true) : table, List.of(part));
    }

    /** A proxy tells any user its shards' schemas, but not their servers. So the name decides, on a server that has shards. */
    void requireNoShardOf(PlainTables other) throws SQLException {
        if (other.isProxy() && !isProxy() && other.routesTo(schema) && mayHoldShards()) {
            throw new VerifyException("The proxy that is " + other.server + " has a shard in a schema '" + schema
                    + "', which may be " + server + ", so a repair could change the source. If it is not, give the"
                    + " proxy's rules in place of its URL, or let the account of " + server
                    + " see that it has no schema _shardline (GRANT SELECT ON _shardline.*)");
        }
    }

    private boolean isProxy() throws SQLException {
        return servers.with(server, ServerPools::isProxy);
    }

    private boolean routesTo(String physicalSchema) throws SQLException {
        for (String name : names()) {
            String query = "EXPLAIN ROUTE SELECT 1 FROM " + new Part(server, schema, name).sql();
            if (!isView(name)
                    && servers
                            .with(
                                    server,
                                    connection ->
                                            new Jdbc(connection).list(query, row -> " " + row.getString("tables")))
                            .stream()
                            .anyMatch(tables -> tables.contains(" " + physicalSchema + "."))) {
                return true;
            }
        }
        return false;
    }

    private boolean mayHoldShards() throws SQLException {
        try (Connection connection = servers.connect(server)) {
            return new Jdbc(connection).number("SELECT COUNT(*) FROM _shardline.server") > 0;
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e) && e.getErrorCode() != ACCESS_DENIED) {
                throw e;
            }
            return e.getErrorCode() == ACCESS_DENIED;
        }
    }

    @Override
    public boolean hasTriggers() throws SQLException {
        return !list("SELECT trigger_name, '' FROM information_schema.triggers WHERE trigger_schema = ?")
                .isEmpty();
    }
}
