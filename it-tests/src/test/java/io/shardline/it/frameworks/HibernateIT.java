package io.shardline.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Product;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Table;
import jakarta.persistence.TableGenerator;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.dialect.MariaDBDialect;
import org.hibernate.dialect.MySQLDialect;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Hibernate, which knows nothing of shards. */
@ParameterizedClass(name = "{0} {1}")
@CsvSource({"CONNECTOR_J, rewriteBatchedStatements=true", "MARIADB, useServerPrepStmts=true"})
class HibernateIT {
    private static final int CUSTOMERS = 8;
    private static final LocalDateTime NOON = LocalDateTime.parse("2026-03-04T12:00:00.123456");

    @Entity(name = "Country")
    @Table(name = "countries")
    static class Country {
        @Id
        @Column(columnDefinition = "char(2)")
        String code;

        String name;
    }

    @Entity(name = "Customer")
    @Table(name = "customers")
    static class Customer {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        String name;

        @ManyToOne
        Country country;

        @OneToMany(mappedBy = "customer", cascade = CascadeType.ALL, orphanRemoval = true)
        List<Purchase> purchases = new ArrayList<>();
    }

    @Entity(name = "Store")
    @Table(name = "stores")
    static class Store {
        @Id
        @GeneratedValue(strategy = GenerationType.TABLE)
        @TableGenerator(table = "store_ids", pkColumnValue = "stores")
        Long id;

        String name;
    }

    @Entity(name = "Purchase")
    @Table(name = "purchases")
    static class Purchase {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        @ManyToOne(fetch = FetchType.LAZY, optional = false)
        Customer customer;

        @ManyToOne(optional = false)
        Store store;

        BigDecimal amount;
        LocalDateTime placed;

        @Version
        int version;
    }

    /** Its ids come from a sequence on MariaDB, and from a table on MySQL. */
    @Entity(name = "Note")
    static class Note {
        @Id
        @GeneratedValue
        Long id;

        String text;
    }

    @Entity(name = "Misfit")
    @Table(name = "stores")
    static class Misfit {
        @Id
        Long id;

        String slogan;
    }

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;
    private static HikariDataSource pool;
    private static SessionFactory factory;

    private final List<Customer> customers = new ArrayList<>();

    @SuppressWarnings("UnusedVariable") // A parameterized class must take its arguments.
    HibernateIT(Driver driver, String option) {}

    @BeforeAll
    static void migrate() {
        proxy = Retail.start(cluster);
    }

    @BeforeParameterizedClassInvocation
    static void start(Driver driver, String option) {
        pool = Retail.pool(proxy, driver, option);
        factory = open("validate", Country.class, Customer.class, Store.class, Purchase.class);
    }

    private static SessionFactory open(String schemaAction, Class<?>... entities) {
        Configuration configuration = new Configuration()
                .addAnnotatedClasses(entities)
                .setProperty("hibernate.hbm2ddl.auto", schemaAction)
                .setProperty("hibernate.jdbc.batch_size", 20);
        configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", pool);
        // Hibernate goes by the driver's name, and MySQL's locking clauses are not MariaDB's.
        configuration.setProperty(
                "hibernate.dialect",
                cluster.db0().product() == Product.MARIADB ? MariaDBDialect.class : MySQLDialect.class);
        return configuration.buildSessionFactory();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        factory.close();
        pool.close();
    }

    /** Customer n has spent 10n, 10n + 1 and 10n + 2, in stores 0, 1 and 2. */
    @BeforeEach
    void persistGraph() throws SQLException {
        Retail.empty(proxy);
        factory.inTransaction(session -> {
            List<Store> stores = List.of(new Store(), new Store(), new Store());
            for (Store store : stores) {
                store.name = "store " + stores.indexOf(store);
                session.persist(store);
            }
            for (int n = 0; n < CUSTOMERS; n++) {
                Customer customer = new Customer();
                customer.name = "customer " + n;
                customer.country = session.find(Country.class, n % 2 == 0 ? "PT" : "CN");
                for (Store store : stores) {
                    Purchase purchase = new Purchase();
                    purchase.customer = customer;
                    purchase.store = store;
                    purchase.amount = BigDecimal.valueOf(10L * n + stores.indexOf(store));
                    purchase.placed = NOON;
                    customer.purchases.add(purchase);
                }
                session.persist(customer);
                customers.add(customer);
            }
        });
    }

    private Purchase find(Session session, int customer, int store) {
        return session.find(Purchase.class, customers.get(customer).purchases.get(store).id);
    }

    private static List<String> lines(String query) {
        return factory.fromSession(session -> session.createQuery(query, Object[].class).list().stream()
                .map(Arrays::toString)
                .toList());
    }

    @Test
    void validationNoticesAMissingColumn() {
        assertThatThrownBy(() -> open("validate", Misfit.class)).hasMessageContaining("missing column [slogan]");
    }

    @Test
    void itCreatesATableAndNumbersItsRowsByDefault() {
        try (SessionFactory creating = open("create-drop", Note.class);
                SessionFactory other = open("validate", Note.class)) {
            creating.inTransaction(session -> session.persist(new Note()));
            other.inTransaction(session -> session.persist(new Note()));

            List<Note> notes = other.fromSession(
                    session -> session.createQuery("from Note", Note.class).list());
            assertThat(notes).extracting(note -> note.id).hasSize(2).contains(1L);
        }
    }

    @Test
    void anEntityIsFoundByItsGeneratedIdWithItsAssociations() {
        factory.inSession(session -> {
            Purchase purchase = find(session, 5, 2);
            Customer customer = session.find(Customer.class, customers.get(4).id);

            assertThat(List.of(purchase.amount, purchase.placed, purchase.store.name))
                    .containsExactly(new BigDecimal("52.00"), NOON, "store 2");
            assertThat(customer.country.name).isEqualTo("Portugal");
            assertThat(customer.purchases)
                    .extracting(each -> each.store.name)
                    .containsExactlyInAnyOrder("store 0", "store 1", "store 2");
        });
    }

    @Test
    void aJoinAcrossLayoutsIsPagedAndCounted() {
        factory.inSession(session -> {
            var query = session.createQuery(
                            "from Purchase p join fetch p.store s join fetch p.customer c where s.name <> :skipped order by s.name desc, c.name",
                            Purchase.class)
                    .setParameter("skipped", "store 1");

            assertThat(query.getResultCount()).isEqualTo(16);
            assertThat(query.setFirstResult(6).setMaxResults(4).list())
                    .extracting(each -> each.amount.intValue())
                    .containsExactly(62, 72, 0, 10);
        });
        assertThat(
                        lines(
                                "select p.customer.country.name, p.store.name, sum(p.amount) from Purchase p group by 1, 2 having avg(p.amount) > 31 order by 3 desc limit 4"))
                .containsExactly(
                        "[China, store 2, 168.00]",
                        "[China, store 1, 164.00]",
                        "[China, store 0, 160.00]",
                        "[Portugal, store 2, 128.00]");
    }

    /** Hibernate sets every column, the shard key among them, and names the row by its id alone. */
    @Test
    void aDirtyEntityIsUpdatedAndMayMoveToAnotherCustomer() {
        factory.inTransaction(session -> {
            find(session, 0, 0).amount = new BigDecimal("999");
            for (int n = 1; n < CUSTOMERS; n++) {
                find(session, n, 1).customer = session.getReference(Customer.class, customers.get(0).id);
            }
        });

        assertThat(lines("select count(*), sum(amount), sum(version) from Purchase where customer.id = "
                        + customers.get(0).id))
                .containsExactly("[10, 1289.00, 8]");
        assertThat(lines("select count(*), count(distinct id) from Purchase")).containsExactly("[24, 24]");
    }

    @Test
    void theSecondOfTwoConcurrentChangesFails() {
        assertThatThrownBy(() -> factory.inTransaction(slow -> {
                    Purchase stale = find(slow, 3, 0);
                    factory.inTransaction(quick -> find(quick, 3, 0).amount = BigDecimal.ONE);
                    stale.amount = BigDecimal.TEN;
                    slow.flush();
                }))
                .isInstanceOf(OptimisticLockException.class);

        assertThat(factory.fromSession(session -> find(session, 3, 0)).amount).isEqualTo("1.00");
    }

    @Test
    void rowsAreLockedRemovedAndChangedInBulk() {
        factory.inTransaction(session -> {
            session.remove(session.find(Customer.class, customers.get(7).id, LockModeType.PESSIMISTIC_WRITE));
            session.lock(find(session, 1, 1), LockModeType.PESSIMISTIC_READ);
            session.flush();

            assertThat(session.createMutationQuery(
                                    "update versioned Purchase set amount = 0 where store.id in (select id from Store where name = 'store 1')")
                            .executeUpdate())
                    .isEqualTo(7);
            assertThat(session.createMutationQuery("delete Purchase p where p.store.name = 'store 2'")
                            .executeUpdate())
                    .isEqualTo(7);
        });

        assertThat(lines("select count(*), sum(amount) from Purchase")).containsExactly("[14, 210.00]");
    }
}
