package io.shardline.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinaryRowsTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            TINY,       false, 0, -128,                       80
            SHORT,      true,  0, 65535,                      ffff
            INT24,      false, 0, -2,                         feffffff
            LONGLONG,   true,  0, 18446744073709551615,       ffffffffffffffff
            LONGLONG,   false, 0, -9223372036854775808,       0000000000000080
            FLOAT,      false, 0, 1.6777216E7,                0000804b
            DOUBLE,     false, 0, -0.1,                       9a9999999999b9bf
            NEWDECIMAL, false, 2, 1.50,                       04312e3530
            DATE,       false, 0, 0000-00-00,                 00
            DATE,       false, 0, 2026-02-01,                 04ea070201
            DATETIME,   false, 0, 2026-02-01 00:00:09,        07ea070201000009
            DATETIME,   false, 3, 2026-02-01 01:02:03.004,    0bea070201010203a00f0000
            TIME,       false, 0, 00:00:00,                   00
            TIME,       false, 0, -838:59:59,                 080122000000163b3b
            TIME,       false, 6, -00:00:00.000001,           0c010000000000000001000000
            """)
    void valuesConvertBothWays(ColumnType type, boolean unsigned, int decimals, String text, String hex) {
        List<ColumnDefinition> columns = List.of(column(type, unsigned, decimals));

        assertRoundTrip(List.of(text), columns, "0000" + hex);
    }

    @Test
    void theNullBitmapStartsAtItsThirdBit() {
        List<ColumnDefinition> columns = Collections.nCopies(7, column(ColumnType.TINY, false, 0));

        assertRoundTrip(Arrays.asList(null, "1", "2", "3", "4", "5", null), columns, "000401" + "0102030405");
    }

    private static void assertRoundTrip(List<String> values, List<ColumnDefinition> columns, String hex) {
        ByteBuf text = Unpooled.buffer();
        TextRows.write(text, values, UTF_8);
        ByteBuf binary = Unpooled.buffer();
        BinaryRows.fromText(text.duplicate(), columns, binary);
        assertThat(ByteBufUtil.hexDump(binary)).isEqualTo(hex);

        ByteBuf again = Unpooled.buffer();
        BinaryRows.toText(binary, columns, again);
        assertThat(again.toString(UTF_8)).isEqualTo(text.toString(UTF_8));
    }

    private static ColumnDefinition column(ColumnType type, boolean unsigned, int decimals) {
        byte[] none = {};
        return new ColumnDefinition(
                none, none, none, none, none, 63, 0, type, unsigned ? ColumnDefinition.UNSIGNED : 0, decimals);
    }
}
