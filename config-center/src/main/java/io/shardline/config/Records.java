package io.shardline.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.util.Map;

/** The small YAML records that are kept beside the rules. */
final class Records {
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
            .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
            .build();

    private Records() {}

    static byte[] encode(Map<String, Object> fields) throws IOException {
        return YAML.writeValueAsBytes(fields);
    }

    /** What is no YAML has no fields. */
    static JsonNode decode(byte[] record) {
        try {
            return YAML.readTree(record);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }
}
