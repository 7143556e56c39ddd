package io.shardline.routing.schema;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GenerationNamesTest {
    @Test
    void aNameTellsItsGeneration() {
        assertThat(GenerationNames.of("orders_5", 12)).isEqualTo("orders_5$g12");
        assertThat(GenerationNames.generationOf("orders_5$g12")).isEqualTo(12);
        assertThat(GenerationNames.generationOf("orders$gift")).isZero();
    }

    @Test
    void aSliceHasItsMarkBeforeItsSuffix() {
        assertThat(GenerationNames.ofSlice("views_5_202601$r1800000000", 2)).isEqualTo("views_5$g2_202601$r1800000000");
        assertThat(GenerationNames.generationOf("views_5$g2_202601$r1800000000"))
                .isEqualTo(2);
        assertThat(GenerationNames.ofSlice("t".repeat(43) + "_20260101$r1800000000", 2))
                .hasSize(64)
                .startsWith(
                        GenerationNames.ofSlice("t".repeat(43) + "_spare", 2).replace("spare", ""));
    }

    @Test
    void longNamesStayApartAndLeaveRoomForConstraintsAndPartitions() {
        String first = GenerationNames.of("t".repeat(62) + "_0", 3);
        assertThat(first).hasSize(55).endsWith("$g3").isNotEqualTo(GenerationNames.of("t".repeat(62) + "_1", 3));
        assertThat(GenerationNames.of("表".repeat(50), 3)).matches("表{32}_\\p{XDigit}{8}\\$g3");
    }
}
