package io.shardline.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A part of valid rules, fit to be printed. Aliases and merges are resolved, and it holds only what the parser read:
 * comments and {@code x-} keys are left out, since nothing tells whether they hold a password.
 */
sealed interface Shown {
    Resolver PLAIN_TYPES = new Resolver();

    /** Equal for two spellings of one value. Not to be printed. */
    Object meaning();

    /** On one line. */
    String brief();

    Node yaml();

    /** The document must have been parsed. */
    static Shown of(YamlValue value) {
        if (!(value.node() instanceof CollectionNode<?> collection)) {
            return new Scalar(new Secret(value.source()), value.isPassword());
        }
        if (!value.isMapping()) {
            return new Items(value.items().stream().map(Shown::of).toList(), collection.getFlowStyle());
        }
        Map<String, Shown> fields = new LinkedHashMap<>();
        value.mapping().each((key, field) -> field).forEach((key, field) -> {
            boolean ignored = !value.fixedKeys().isEmpty() && (key.startsWith("x-") || field.isNull());
            if (!ignored) {
                fields.put(key, of(field));
            }
        });
        return new Fields(fields, collection.getFlowStyle());
    }

    private static Node scalar(String text) {
        Tag tag = PLAIN_TYPES.resolve(NodeId.scalar, text, true);
        boolean plain = text.equals(Secret.HIDDEN) || (text.matches("[\\w/][\\w./-]*") && !tag.equals(Tag.NULL));
        return new ScalarNode(
                plain ? tag : Tag.STR, text, null, null, plain ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
    }

    record Scalar(Secret source, boolean hidden) implements Shown {
        @Override
        public Object meaning() {
            return source;
        }

        @Override
        public String brief() {
            return hidden ? Secret.HIDDEN : source.value().isEmpty() ? "\"\"" : Spelling.visible(source.value());
        }

        @Override
        public Node yaml() {
            return scalar(hidden ? Secret.HIDDEN : source.value());
        }
    }

    record Items(List<Shown> items, FlowStyle style) implements Shown {
        @Override
        public Object meaning() {
            return items.size() == 1
                    ? items.get(0).meaning()
                    : items.stream().map(Shown::meaning).toList();
        }

        @Override
        public String brief() {
            return items.stream().map(Shown::brief).collect(Collectors.joining(", ", "[", "]"));
        }

        @Override
        public Node yaml() {
            return new SequenceNode(Tag.SEQ, items.stream().map(Shown::yaml).toList(), style);
        }
    }

    record Fields(Map<String, Shown> fields, FlowStyle style) implements Shown {
        static final Fields NONE = new Fields(Map.of(), FlowStyle.FLOW);

        @Override
        public Object meaning() {
            return fields.entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, field -> field.getValue().meaning()));
        }

        @Override
        public String brief() {
            return fields.entrySet().stream()
                    .map(field -> field.getKey() + ": " + field.getValue().brief())
                    .collect(Collectors.joining(", ", "{", "}"));
        }

        @Override
        public Node yaml() {
            List<NodeTuple> tuples = fields.entrySet().stream()
                    .map(field -> new NodeTuple(
                            scalar(field.getKey()), field.getValue().yaml()))
                    .toList();
            return new MappingNode(Tag.MAP, tuples, style);
        }
    }
}
