package io.shardline.it.reshard;

import io.shardline.local.Shop;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The sample shop, with foreign keys of every kind and a view. New users sign up and order. */
final class ShopApplication implements Application {
    @Override
    public List<String> setUp() {
        List<String> related = List.of("""
                CREATE TABLE order_notes (user_id BIGINT NOT NULL, n INT NOT NULL, region_id INT, PRIMARY KEY (user_id, n),
                  CONSTRAINT of_user FOREIGN KEY (user_id) REFERENCES users (user_id),
                  CONSTRAINT in_region FOREIGN KEY (region_id) REFERENCES regions (region_id))""", """
                CREATE TABLE offices (office_id INT PRIMARY KEY, region_id INT,
                  CONSTRAINT office_region FOREIGN KEY (region_id) REFERENCES regions (region_id))""", "INSERT INTO offices VALUES (1, 1)", """
                CREATE VIEW spending AS SELECT u.user_id, COUNT(*) AS n, SUM(o.amount) AS total
                  FROM users u JOIN orders o ON o.user_id = u.user_id GROUP BY u.user_id""");
        return Stream.of(Shop.schema(), Shop.inserts(), related)
                .flatMap(List::stream)
                .toList();
    }

    static String rules() {
        return Shop.rules()
                .replace("      regions:", "      order_notes: {layout: by-user, key: user_id}\n      regions:");
    }

    @Override
    public Script script(int number) {
        AtomicInteger steps = new AtomicInteger();
        return client -> {
            long user = 7_000_000 + (long) steps.incrementAndGet() * CLIENTS + number;
            client.transaction(
                    true,
                    "INSERT INTO users (user_id, name, joined) VALUES (" + user + ", 'New', '2026-01-01')",
                    "INSERT INTO order_notes VALUES (" + user + ", 1, 1)",
                    "INSERT INTO products (sku, title) VALUES ('NEW-" + user + "', 'New')");
            client.write("INSERT INTO orders (order_id, user_id, merchant_id, amount, created_at) VALUES ("
                    + Client.NEW_ID + ", " + user + ", 1, 2.50, '2026-01-01')");
            client.write(
                    "INSERT INTO page_views VALUES (" + user + ", '2026-0" + (1 + user % 9) + "-01', NULL, 's', '/')");
            client.expect("SELECT n, total FROM spending WHERE user_id = " + user, 1, "2.50");
        };
    }

    @Override
    public List<String> contents() {
        return Stream.of(
                        "users ORDER BY user_id",
                        "orders ORDER BY order_id",
                        "order_items ORDER BY user_id, order_id, line",
                        "order_notes ORDER BY user_id",
                        "merchants ORDER BY merchant_id",
                        "products ORDER BY sku",
                        "page_views ORDER BY visit_time, view_id",
                        "regions ORDER BY region_id",
                        "categories ORDER BY category_id",
                        "offices",
                        "spending ORDER BY user_id")
                .map(rest -> "SELECT * FROM " + rest)
                .toList();
    }
}
