package io.shardline.server.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XidTest {
    @Test
    void theStoredFormatDoesNotChange() {
        BranchId branch = new BranchId(new Xid(Xid.digest("abc"), "00112233aabbccdd", 255, 26), 31);

        assertThat(branch.sql()).isEqualTo("'sl1-ba7816bf8f01-00112233aabbccdd-ff-1a', '31'");
        assertThat(branch.ownerLock()).isEqualTo("shardline:00112233aabbccdd:31");
        assertThat(BranchId.parse(branch.xid().text(), "31")).contains(branch);
    }

    @Test
    void theLongestFitsTheServersLimit() {
        Xid longest = new Xid("f".repeat(12), "f".repeat(16), (1L << 60) - 1, 0xFFFFFFFFL);

        assertThat(longest.text()).hasSizeLessThanOrEqualTo(64);
        assertThat(Xid.parse(longest.text())).contains(longest);
    }

    @ParameterizedTest
    @CsvSource(quoteCharacter = '"', textBlock = """
            their-own,                                31
            sl2-ba7816bf8f01-00112233aabbccdd-ff-1a,  31
            sl1-ba7816bf8f01-00112233aabbccdd-0ff-1a, 31
            sl1-ba7816bf8f01-00112233aabbccdd-ff-1a,  031
            sl1-ba7816bf8f01-00112233aabbccdd-ff-1a,  3'1
            """)
    void otherProgramsBranchesAreNotOurs(String global, String qualifier) {
        assertThat(BranchId.parse(global, qualifier)).isEmpty();
    }
}
