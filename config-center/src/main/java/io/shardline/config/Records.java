package io.shardline.config;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The flat YAML records that are kept beside the rules. They are streamed, since a mapper would slow start-up. */
final class Records {
    private static final YAMLFactory YAML = YAMLFactory.builder()
            .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
            .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
            .build();

    private Records() {}

    static byte[] encode(Map<String, String> fields) throws IOException {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        try (JsonGenerator yaml = YAML.createGenerator(record)) {
            yaml.writeStartObject();
            for (Map.Entry<String, String> field : fields.entrySet()) {
                yaml.writeStringField(field.getKey(), field.getValue());
            }
            yaml.writeEndObject();
        }
        return record.toByteArray();
    }

    /** What is no YAML has no fields. */
    static Map<String, String> decode(byte[] record) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser yaml = YAML.createParser(record)) {
            for (JsonToken token = yaml.nextToken(); token != null; token = yaml.nextToken()) {
                if (token.isScalarValue()) {
                    fields.put(yaml.currentName(), yaml.getText());
                }
            }
            return fields;
        } catch (IOException e) {
            return Map.of();
        }
    }

    /** 0 if the field is missing. */
    static long number(Map<String, String> fields, String name) {
        String digits = fields.getOrDefault(name, "");
        return digits.matches("\\d{1,16}") ? Long.parseLong(digits) : 0;
    }
}
