package io.shardline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.Error;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Holds docs/rules.schema.json to the parser, by way of every-key.yaml. A new key goes into both files. */
class RulesSchemaTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);

    private final String example = Files.readString(Path.of("src/test/resources/every-key.yaml"));
    private final JsonNode schema =
            JSON.readTree(Path.of("../docs/rules.schema.json").toFile());

    /** A value of the example, and a part of the schema that may describe it. */
    private record Place(YamlValue value, JsonNode schema) {}

    RulesSchemaTest() throws IOException {}

    private List<Error> errors(String yaml) {
        JsonNode rules = JSON.valueToTree(new Yaml().load(yaml));
        return REGISTRY.getSchema(schema).validate(rules);
    }

    private List<Place> places() {
        YamlDocument document = new YamlDocument(example, ShopRules.ENVIRONMENT);
        RulesParser.parse(document);
        List<Place> places = new ArrayList<>();
        visit(document.root(), schema, places);
        return places;
    }

    private void visit(YamlValue value, JsonNode part, List<Place> places) {
        places.add(new Place(value, part));
        if (part.has("$ref")) {
            visit(value, schema.at(part.get("$ref").asText().substring(1)), places);
        }
        Stream.of("anyOf", "allOf").forEach(key -> part.path(key).forEach(choice -> visit(value, choice, places)));
        if (value.isMapping() && part.has("additionalProperties")) {
            value.mapping()
                    .each((key, field) -> field)
                    .forEach((key, field) -> visit(
                            field,
                            part.has("properties")
                                    ? part.get("properties").path(key)
                                    : part.get("additionalProperties"),
                            places));
        } else if (value.node() instanceof SequenceNode && part.has("items")) {
            value.items().forEach(item -> visit(item, part.get("items"), places));
        }
    }

    @Test
    void isAValidSchema() {
        assertThat(REGISTRY.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_7.getDialectId()))
                        .validate(schema))
                .isEmpty();
    }

    @Test
    void hasExactlyTheKeysThatTheParserKnows() {
        IdentityHashMap<JsonNode, Set<String>> used = new IdentityHashMap<>();
        for (Place place : places()) {
            if (place.value().isMapping() && place.schema().has("properties")) {
                assertThat(place.schema().get("properties").fieldNames())
                        .toIterable()
                        .as(
                                "keys in docs/rules.schema.json for line %d of every-key.yaml",
                                place.value().line())
                        .containsExactlyInAnyOrderElementsOf(place.value().fixedKeys());
                used.computeIfAbsent(place.schema(), part -> new TreeSet<>())
                        .addAll(place.value()
                                .mapping()
                                .each((key, field) -> field)
                                .keySet());
            }
        }
        assertThat(used).hasSizeGreaterThan(10);
        used.forEach((part, keys) -> assertThat(keys)
                .as("keys used in every-key.yaml")
                .containsAll(() -> part.get("properties").fieldNames()));
    }

    @Test
    void offersExactlyTheWordsThatTheParserKnows() {
        List<Place> choices =
                places().stream().filter(place -> place.schema().has("enum")).toList();

        assertThat(choices).hasSizeGreaterThan(8).allSatisfy(place -> {
            ScalarNode word = (ScalarNode) place.value().node();
            String faulty = example.substring(0, word.getStartMark().getIndex()) + "zzzzzzzz"
                    + example.substring(word.getEndMark().getIndex());
            String message = catchThrowable(() -> ShopRules.parse(faulty)).getMessage();
            assertThat(place.schema().get("enum"))
                    .extracting(JsonNode::asText)
                    .as(message)
                    .containsExactlyInAnyOrder(
                            message.replaceFirst(".*expected one of: ", "").split(", ", -1));
        });
    }

    @Test
    void acceptsTheSamples() throws IOException {
        String anchored = "x-login: &login {user: a, password: 0123}\n"
                + ShopRules.edited("user: shardline", "<<: *login, pool: {size: \"${DB0_PORT}\"}");

        for (String rules :
                List.of(example, ShopRules.TEXT, anchored, Files.readString(Path.of("../docker/rules.yaml")))) {
            ShopRules.parse(rules);
            assertThat(errors(rules)).isEmpty();
        }
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            default-shard: s0 | default_shard: s0
            access: admin     | access: root
            replicas: []      | max-lag: 30
            replicas: []      | pool: {size: 0}
            replicas: []      | disk: big
            user: shardline   | x-user: shardline
            broadcast: true   | broadcast: maybe
            """)
    void marksWhatTheParserRefuses(String from, String to) {
        String rules = ShopRules.edited(from, to);

        assertThat(catchThrowable(() -> ShopRules.parse(rules))).isInstanceOf(RulesException.class);
        assertThat(errors(rules)).isNotEmpty();
    }
}
