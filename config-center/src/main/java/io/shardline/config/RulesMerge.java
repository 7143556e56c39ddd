package io.shardline.config;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Carries the edits that were made during a move over to the rules that it leads to. {@code ${NAME}} stays as it is. */
public final class RulesMerge {
    private RulesMerge() {}

    /**
     * The text of {@code target}, with what {@code edited} has changed since {@code base}. Where both have changed one
     * value the edit wins, being the later; what either has deleted stays deleted. If the result is one of the two, it is
     * that text itself; any other is written anew, without comments.
     */
    public static String merge(String base, String edited, String target) {
        Node ours = compose(edited);
        Node theirs = compose(target);
        Node merged = Objects.requireNonNull(merge(compose(base), ours, theirs));
        if (same(merged, ours)) {
            return edited;
        }
        if (same(merged, theirs)) {
            return target;
        }
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(merged, text);
        return text.toString();
    }

    private static Node compose(String text) {
        return YamlDocument.compose(text).stream()
                .findFirst()
                .orElseThrow(() -> new RulesException("the rules are empty"));
    }

    private static @Nullable Node merge(@Nullable Node base, @Nullable Node edited, @Nullable Node target) {
        if (same(base, edited) || (target == null && base != null)) {
            return target;
        }
        if (!(edited instanceof MappingNode) || !(target instanceof MappingNode shape)) {
            return edited;
        }
        Map<String, NodeTuple> before = entries(base);
        Map<String, NodeTuple> ours = entries(edited);
        Map<String, NodeTuple> theirs = entries(target);
        Map<String, NodeTuple> all = new LinkedHashMap<>(theirs);
        ours.forEach(all::putIfAbsent);
        List<NodeTuple> merged = new ArrayList<>();
        all.forEach((key, entry) -> {
            Node value = merge(value(before, key), value(ours, key), value(theirs, key));
            if (value != null) {
                merged.add(new NodeTuple(entry.getKeyNode(), value));
            }
        });
        return new MappingNode(Tag.MAP, merged, shape.getFlowStyle());
    }

    private static @Nullable Node value(Map<String, NodeTuple> entries, String key) {
        NodeTuple entry = entries.get(key);
        return entry == null ? null : entry.getValueNode();
    }

    /** With those that {@code <<} brings in. */
    private static Map<String, NodeTuple> entries(@Nullable Node node) {
        Map<String, NodeTuple> entries = new LinkedHashMap<>();
        if (node instanceof SequenceNode list) {
            list.getValue().forEach(item -> entries(item).forEach(entries::putIfAbsent));
        } else if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
                    entries(entry.getValueNode()).forEach(entries::putIfAbsent);
                } else if (entry.getKeyNode() instanceof ScalarNode key) {
                    entries.put(key.getValue(), entry);
                }
            }
        }
        return entries;
    }

    private static boolean same(@Nullable Node left, @Nullable Node right) {
        return Objects.equals(content(left), content(right));
    }

    private static @Nullable Object content(@Nullable Node node) {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream().map(RulesMerge::content).toList();
        }
        if (node instanceof MappingNode) {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            entries(node).forEach((key, entry) -> values.put(key, content(entry.getValueNode())));
            return values;
        }
        return node instanceof ScalarNode scalar ? scalar.getValue() : null;
    }
}
