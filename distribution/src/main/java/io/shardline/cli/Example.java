package io.shardline.cli;

import io.shardline.local.Shop;
import io.shardline.local.Warehouse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** What the demo can run. */
enum Example {
    SHOP(Shop.DATABASE, """
            SELECT name, level, balance FROM users WHERE user_id = 42;
            EXPLAIN ROUTE SELECT name, level, balance FROM users WHERE user_id = 42;
            SELECT level, COUNT(*), AVG(balance) FROM users GROUP BY level ORDER BY level;
            SELECT u.name, o.amount FROM users u JOIN orders o ON o.user_id = u.user_id ORDER BY o.amount DESC LIMIT 5;
            INSERT INTO orders (user_id, merchant_id, amount, created_at) VALUES (42, 1, 9.99, NOW());
            """, ""),
    WAREHOUSE(Warehouse.DATABASE, """
            SELECT province, SUM(gmv) AS gmv FROM gmv_daily GROUP BY province ORDER BY gmv DESC;
            SELECT * FROM user_profiles WHERE user_id = '00000042';
            SELECT (SELECT COUNT(*) FROM page_views) AS deliveries, (SELECT COUNT(*) FROM page_view_details) AS views;
            SELECT * FROM gmv_daily WHERE day = CURDATE();
            INSERT INTO orders VALUES ('0000009000', '00000042', '000001', 19.99, 'paid', NOW());  -- then repeat the last query
            """, """
            Users:    bi, with the same password, only reads, and sees masked phones and emails
            Tour:     docs/warehouse.md
            """);

    /** Takes only the names that the help lists. */
    static final class Named implements ITypeConverter<Example> {
        @Override
        public Example convert(String name) {
            return Arrays.stream(values())
                    .filter(example -> example.database.equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() ->
                            new TypeConversionException("'" + name + "' is not one of " + Arrays.toString(values())));
        }
    }

    private final String database;
    private final String statements;
    private final String notes;

    Example(String database, String statements, String notes) {
        this.database = database;
        this.statements = statements;
        this.notes = notes;
    }

    String database() {
        return database;
    }

    /** To try as the user app. */
    String statements() {
        return statements;
    }

    /** Whole lines, for the end of the demo's instructions. */
    String notes() {
        return notes;
    }

    /** With {@code ${NAME}} for ports and secrets. */
    String rules() {
        return switch (this) {
            case SHOP -> Shop.rulesWithReplica();
            case WAREHOUSE -> Warehouse.rules();
        };
    }

    void load(Connection connection) throws SQLException {
        switch (this) {
            case SHOP -> Shop.load(connection);
            // The demo's servers have this machine's zone too.
            case WAREHOUSE -> Warehouse.load(connection, LocalDate.now(ZoneId.systemDefault()));
        }
    }

    /** As it is typed, and as the help lists it. */
    @Override
    public String toString() {
        return database;
    }
}
