package io.shardline.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.schema.ColumnSchema;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredFormsTest {
    @Test
    void aLocationIsOneLineWhateverItsNames() {
        Location location = new Location("db0", "id-1", "shop_0", "a b\n%é+");
        assertThat(location.encode()).isEqualTo("db0 id-1 shop_0 a+b%0A%25%C3%A9%2B");
        assertThat(Location.decodeAll(Location.encodeAll(List.of(location, location))))
                .containsExactly(location, location);
    }

    @Test
    void aStoredPlanKeepsItsForm() throws SQLException {
        String place = "{'server':'db0','serverId':'id','schema':'shop_0','table':'t'}";
        String name = "{'database':'shop','table':'t'}";
        String recorded =
                "{'placement':{'name':NAME,'function':'unsharded','locations':[AT]},'indexes':[{'table':NAME,'name':'i','unique':true,'columns':['a'],'locations':[AT]}]}";
        String json = """
        {'generation':3,'mark':2,'reverses':1,'servers':['db0'],
        'sources':[{'database':'shop','logicalName':'t','server':'db0','schema':'old','table':'t_0'}],'shadowsHoldRows':true,
        'tables':[{'view':false,'placed':true,'before':RECORDED,'shadowed':RECORDED,'after':RECORDED,'holders':[AT],'sources':[AT],
        'targets':[AT],'built':['i'],'retired':[{'from':AT,'to':AT}],'renamed':[],'finals':[]}],
        'keys':[{'child':AT,'name':'k','columns':['a'],'parent':AT,'parentColumns':['b'],'actions':''}],
        'programs':[{'server':'db0','schema':'shop_0','sqlMode':'','collation':'utf8mb4_bin','sql':'DO 1'}],'handover':[]}""".replace("\n", "")
                .replace("RECORDED", recorded)
                .replace("NAME", name)
                .replace("AT", place)
                .replace('\'', '"');
        assertThat(RelocationRecord.encode(RelocationRecord.decode(json))).isEqualTo(json);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            5 | int | false | 5
            it's \\ | varchar | false | 'it''s \\\\'
            NULL | varchar | false | 'NULL'
            2024-01-02 | date | false | '2024-01-02'
            b'101' | bit | false | b'101'
            0x6162 | varbinary | false | 0x6162
            CURRENT_TIMESTAMP(3) | datetime | true | CURRENT_TIMESTAMP(3)
            concat(_utf8mb4\\'a\\',uuid()) | varchar | true | (concat(_utf8mb4'a',uuid()))
            """)
    void aMySqlDefaultBecomesSqlText(String given, String type, boolean expression, String sql) {
        assertThat(ColumnSchema.mySqlDefault(given, type, false, expression)).isEqualTo(sql);
    }

    @Test
    void onlyANullableMySqlColumnDefaultsToNull() {
        assertThat(ColumnSchema.mySqlDefault(null, "int", true, false)).isEqualTo("NULL");
        assertThat(ColumnSchema.mySqlDefault(null, "int", false, false)).isNull();
    }
}
