package io.shardline.catalog.flavor;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.lex.ServerVersion;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlavorTest {
    @ParameterizedTest
    @CsvSource({
        "5.5.5-10.11.19-MariaDB-log, tx_isolation, tx_read_only, 5.7.44-Shardline",
        "11.4.2-MariaDB, transaction_isolation, transaction_read_only, 5.7.44-Shardline",
        "8.0.36, transaction_isolation, transaction_read_only, 8.0.36-Shardline",
        "8.4.2-log, transaction_isolation, transaction_read_only, 8.4.2-Shardline"
    })
    void namesFollowTheVersion(String version, String isolation, String readOnly, String greeting) {
        Flavor flavor = Flavor.of(ServerVersion.parse(version));
        assertThat(flavor.isolationVariable()).isEqualTo(isolation);
        assertThat(flavor.readOnlyVariable()).isEqualTo(readOnly);
        assertThat(flavor.greetingVersion()).isEqualTo(greeting);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0-1-10        | 0-1-10        | true
            0-1-9         | 0-1-10        | false
            0-2-11        | 0-1-10        | true
            0-1-10        | 0-1-10,1-1-1  | false
            1-1-5,0-1-10  | 0-1-10,1-1-5  | true
            ''            | 0-1-1         | false
            ''            | ''            | true
            0-1-18446744073709551615 | 0-1-5 | true
            """)
    void mariaDbPositionsCompareByDomain(String replica, String primary, boolean covers) {
        assertThat(DomainPosition.parse(replica).covers(DomainPosition.parse(primary)))
                .isEqualTo(covers);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:1-10          | a:1-10       | true
            a:1-9           | a:1-10       | false
            a:1-4:6-12      | a:1-10       | false
            a:1-12          | a:1-4:7      | true
            b:1-50          | a:1-10       | false
            a:1-10,b:1      | a:1-10       | true
            a:1-10          | a:1-10:tag:1 | false
            a:1-10:tag:1-2  | a:1-3:tag:2  | true
            ''              | a:1          | false
            ''              | ''           | true
            """)
    void mySqlSetsCompareByEveryTransaction(String replica, String primary, boolean covers) {
        assertThat(GtidSet.parse(replica).covers(GtidSet.parse(primary.replace(",", ",\n"))))
                .isEqualTo(covers);
    }

    @Test
    void filePositionsCompareByNumberAndThenOffset() {
        FilePosition position = FilePosition.of("db.log.999999", 500);
        assertThat(FilePosition.of("db.log.999999", 500).covers(position)).isTrue();
        assertThat(FilePosition.of("db.log.999999", 499).covers(position)).isFalse();
        assertThat(FilePosition.of("db.log.1000000", 4).covers(position)).isTrue();
        assertThat(FilePosition.of("other.1000000", 4).covers(position)).isFalse();
        assertThat(FilePosition.of("", 0).covers(position)).isFalse();
        assertThat(GtidSet.parse("a:1-9").covers(position)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Replicate_Do_DB             | ''             | true
            Replicate_Do_DB             | shop_0,shop_1  | true
            Replicate_Do_DB             | shop_1         | false
            Replicate_Ignore_DB         | mysql,sys      | true
            Replicate_Ignore_DB         | mysql,shop_0   | false
            Replicate_Do_Table          | shop_0.users   | false
            Replicate_Ignore_Table      | shop_0.users   | false
            Replicate_Ignore_Table      | mysql.user     | true
            Replicate_Wild_Do_Table     | shop%.%        | true
            Replicate_Wild_Do_Table     | shop%.u%       | false
            Replicate_Wild_Ignore_Table | mysql.%        | true
            Replicate_Wild_Ignore_Table | shop\\__.log%  | false
            Replicate_Wild_Ignore_Table | %.tmp%         | false
            Replicate_Rewrite_DB        | (a,b)          | false
            Replicate_Ignore_Domain_Ids | 1              | false
            """)
    void aSchemaPassesOnlyIfNoFilterCanDropItsChanges(String column, String value, boolean passes) {
        assertThat(SchemaFilter.ofChannel(new StatusRow(Map.of(column, value))).passes("shop_0"))
                .isEqualTo(passes);
    }
}
