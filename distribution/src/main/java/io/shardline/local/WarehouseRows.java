package io.shardline.local;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.MultimapBuilder;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes up the warehouse's rows. They are the same on every run but for their dates, so docs/warehouse.md can show
 * results. Phones start with 555, and addresses are those reserved for examples.
 */
final class WarehouseRows {
    private static final List<String> CATEGORIES =
            List.of("books", "clothes", "food", "garden", "music", "sports", "tools", "toys");
    private static final List<String> CHANNELS = List.of("app", "web", "referral");
    private static final List<String> PAGES = List.of("/", "/search", "/product", "/cart", "/checkout");
    private static final int PROVINCES = 6;
    private static final int PRODUCTS = 100;
    private static final int USERS = 300;
    private static final int ORDERS = 5000;
    private static final int FAVOURITES = 1000;
    private static final int LOGINS = 2000;
    private static final int VIEWS = 6000;
    private static final int VISITORS = 600;

    /** The rules salt its key. */
    private static final int HOT_VISITOR = 7;

    private static final int DAYS = 45;
    private static final int DAYS_OF_VIEWS = 5;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int REDELIVERED_PERCENT = 5;

    private final Random random = new Random(1);
    private final LocalDate today;
    private final Multimap<String, String> rows =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private final List<BigDecimal> prices = new ArrayList<>();
    private int events;

    private WarehouseRows(LocalDate today) {
        this.today = today;
    }

    /** One statement for each table. */
    static List<String> inserts(LocalDate today) {
        WarehouseRows made = new WarehouseRows(today);
        made.addCatalogue();
        made.addUsers();
        made.addOrders();
        made.addActivity();
        made.addViews();
        return made.rows.asMap().entrySet().stream()
                .map(table -> "INSERT INTO " + table.getKey() + " VALUES " + String.join(",", table.getValue()))
                .toList();
    }

    private void addCatalogue() {
        for (int province = 1; province <= PROVINCES; province++) {
            add("provinces", id(province, 2), "province " + province);
        }
        for (int category = 1; category <= CATEGORIES.size(); category++) {
            add("categories", id(category, 2), CATEGORIES.get(category - 1));
        }
        for (int product = 1; product <= PRODUCTS; product++) {
            prices.add(BigDecimal.valueOf(500 + random.nextInt(20_000), 2));
            add("products", id(product, 6), id(upTo(CATEGORIES.size()), 2), prices.get(product - 1));
        }
    }

    private void addUsers() {
        for (int number = 1; number <= USERS; number++) {
            String user = id(number, 8);
            add(
                    "users",
                    user,
                    id(upTo(PROVINCES), 2),
                    "555" + user,
                    number % 10 == 0 ? null : "user" + number + "@example.com",
                    LocalDate.EPOCH.plusDays(random.nextInt(12_000)));
            deliver("registrations", timeWithin(DAYS).minusDays(DAYS), user, anyOf(CHANNELS));
        }
    }

    private void addOrders() {
        for (int number = 1; number <= ORDERS; number++) {
            String order = id(number, 10);
            String user = id(upTo(USERS), 8);
            int product = upTo(PRODUCTS);
            BigDecimal amount = prices.get(product - 1).multiply(BigDecimal.valueOf(upTo(3)));
            LocalDateTime time = timeWithin(DAYS);
            boolean paid = chance(90);
            add("orders", order, user, id(product, 6), amount, paid ? "paid" : "cancelled", time);
            if (paid && chance(25)) {
                int coupon = upTo(5);
                deliver("coupon_payments", time, user, order, id(coupon, 4), BigDecimal.valueOf(coupon * 75L, 2));
            }
        }
    }

    private void addActivity() {
        for (int favourite = 0; favourite < FAVOURITES; favourite++) {
            deliver("favourites", timeWithin(DAYS), id(upTo(USERS), 8), id(upTo(PRODUCTS), 6));
        }
        for (int login = 0; login < LOGINS; login++) {
            deliver("logins", timeWithin(DAYS), id(upTo(USERS), 8), "192.0.2." + upTo(254));
        }
    }

    /** A visitor is a browser. Those with a user's number are logged in as that user. */
    private void addViews() {
        for (int view = 0; view < VIEWS; view++) {
            int visitor = chance(33) ? HOT_VISITOR : upTo(VISITORS);
            LocalDateTime time = timeWithin(DAYS_OF_VIEWS);
            deliver(
                    "page_views",
                    time,
                    id(visitor, 10),
                    visitor <= USERS ? id(visitor, 8) : null,
                    anyOf(PAGES),
                    time.toLocalDate());
        }
    }

    /** The values are those between the event's id and its times. */
    private void deliver(String table, LocalDateTime occurred, @Nullable Object... values) {
        String event = id(++events, 12);
        LocalDateTime received = occurred;
        do {
            received = received.plusSeconds(upTo(60));
            List<@Nullable Object> row = Lists.<@Nullable Object>newArrayList(values);
            row.add(0, event);
            row.addAll(List.of(occurred, received));
            add(table, row.toArray());
        } while (chance(REDELIVERED_PERCENT));
    }

    private void add(String table, @Nullable Object... values) {
        rows.put(
                table,
                Arrays.stream(values)
                        .map(value -> value == null ? "NULL" : "'" + value + "'")
                        .collect(Collectors.joining(",", "(", ")")));
    }

    private LocalDateTime timeWithin(int days) {
        return today.atStartOfDay().minusSeconds(upTo(days * SECONDS_PER_DAY));
    }

    private static String id(int number, int digits) {
        return Strings.padStart(Integer.toString(number), digits, '0');
    }

    private int upTo(int highest) {
        return 1 + random.nextInt(highest);
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private String anyOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
