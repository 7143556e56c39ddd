package io.shardline.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.zaxxer.hikari.HikariDataSource;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.SelectKey;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.RowBounds;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MyBatisIT {
    static class Customer {
        Long id;
        final String name;

        Customer(String name) {
            this.name = name;
        }
    }

    record Total(String store, long purchases, BigDecimal amount) {}

    interface Mapper {
        @Insert("""
                <script>INSERT INTO customers (name) VALUES
                <foreach collection="list" item="each" separator=",">(#{each.name})</foreach></script>""")
        @Options(useGeneratedKeys = true, keyProperty = "id")
        void addAll(List<Customer> customers);

        @Insert("INSERT INTO customers (name) VALUES (#{name})")
        @SelectKey(statement = "SELECT LAST_INSERT_ID()", keyProperty = "id", before = false, resultType = Long.class)
        void add(Customer customer);

        @Insert("INSERT INTO stores VALUES (#{id}, #{name}) ON DUPLICATE KEY UPDATE name = VALUES(name)")
        void putStore(@Param("id") long id, @Param("name") String name);

        @Insert(
                "INSERT INTO purchases (customer_id, store_id, amount, placed) VALUES (#{customer}, #{store}, #{amount}, NOW())")
        void buy(@Param("customer") long customer, @Param("store") long store, @Param("amount") int amount);

        @Update(
                "UPDATE purchases p JOIN stores s ON s.id = p.store_id SET p.amount = p.amount * 2 WHERE s.name = #{store}")
        void doubleAt(String store);

        @Select("SELECT name FROM customers WHERE id = #{id}")
        String nameOf(long id);

        @Select("""
                <script>SELECT s.name, COUNT(*), SUM(p.amount) FROM purchases p JOIN stores s ON s.id = p.store_id
                <where>
                  <if test="like != null">s.name LIKE CONCAT('%', #{like}, '%')</if>
                  AND p.customer_id IN <foreach collection="customers" item="each" open="(" separator="," close=")">#{each.id}</foreach>
                </where> GROUP BY s.name ORDER BY 3 DESC</script>""")
        List<Total> totals(@Param("like") String like, @Param("customers") List<Customer> customers, RowBounds page);

        @Select("SELECT amount FROM purchases ORDER BY amount")
        @Options(fetchSize = 5)
        Cursor<Integer> amounts();
    }

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void migrate() {
        proxy = Retail.start(cluster);
    }

    @ParameterizedTest
    @CsvSource({"SIMPLE, useServerPrepStmts=false", "REUSE, useCursorFetch=true", "BATCH, rewriteBatchedStatements=true"
    })
    void mappersWriteAndReadAcrossLayouts(ExecutorType executor, String option) throws IOException, SQLException {
        Retail.empty(proxy);
        try (HikariDataSource pool = Retail.pool(proxy, Driver.CONNECTOR_J, option)) {
            Configuration configuration =
                    new Configuration(new Environment("test", new JdbcTransactionFactory(), pool));
            configuration.addMapper(Mapper.class);
            SqlSessionFactory factory = new SqlSessionFactoryBuilder().build(configuration);
            List<Customer> customers = IntStream.range(0, 12)
                    .mapToObj(n -> new Customer("customer " + n))
                    .toList();
            // The batch executor cannot take the keys of a statement with several rows.
            try (SqlSession session = factory.openSession(true)) {
                session.getMapper(Mapper.class).addAll(customers.subList(1, 12));
            }
            try (SqlSession session = factory.openSession(executor)) {
                write(session, customers);
                read(session.getMapper(Mapper.class), customers);
            }
        }
    }

    /** Customer n spends n in store n mod 3. */
    private static void write(SqlSession session, List<Customer> customers) {
        Mapper mapper = session.getMapper(Mapper.class);
        mapper.add(customers.get(0));
        IntStream.range(0, 6).forEach(n -> mapper.putStore(n % 3, "store " + n));
        session.flushStatements();
        IntStream.range(0, 12).forEach(n -> mapper.buy(customers.get(n).id, n % 3, n));
        mapper.doubleAt("store 3");
        session.commit();
    }

    private static void read(Mapper mapper, List<Customer> customers) throws IOException {
        assertThat(customers)
                .allSatisfy(each -> assertThat(mapper.nameOf(each.id)).isEqualTo(each.name));
        assertThat(mapper.totals("tore", customers, new RowBounds(0, 2)))
                .containsExactly(
                        new Total("store 3", 4, new BigDecimal("36.00")),
                        new Total("store 5", 4, new BigDecimal("26.00")));
        try (Cursor<Integer> amounts = mapper.amounts()) {
            assertThat(ImmutableList.copyOf(amounts)).containsExactly(0, 1, 2, 4, 5, 6, 7, 8, 10, 11, 12, 18);
        }
    }
}
