package io.shardline.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** The entries of a mapping in document order, with merge keys resolved and duplicates refused. */
final class YamlMapping {
    private static final int MAX_MERGE_DEPTH = 32;

    private final YamlValue owner;
    private final Map<String, YamlValue> entries = new LinkedHashMap<>();

    YamlMapping(YamlValue owner, MappingNode node) {
        this.owner = owner;
        collect(node, 0);
    }

    /** A mapping's own keys win over merged ones, and an earlier merged mapping over a later one. */
    private void collect(MappingNode node, int depth) {
        if (depth > MAX_MERGE_DEPTH) {
            throw owner.error("'<<' merges a mapping into itself, or more than " + MAX_MERGE_DEPTH + " levels deep");
        }
        Map<String, YamlValue> keys = new HashMap<>();
        List<Node> merged = new ArrayList<>();
        for (NodeTuple tuple : node.getValue()) {
            YamlValue key = owner.at(tuple.getKeyNode());
            Node value = tuple.getValueNode();
            if (tuple.getKeyNode().getTag().equals(Tag.MERGE)) {
                merged.addAll(value instanceof SequenceNode list ? list.getValue() : List.of(value));
                continue;
            }
            if (node.getFlowStyle() == FlowStyle.FLOW && hasNoColon(tuple)) {
                // Not quoted, since it may be the tail of a password.
                throw key.error("the entry at column "
                        + (tuple.getKeyNode().getStartMark().getColumn() + 1)
                        + " has no value; put a space after ':', and text that holds a comma in quotes");
            }
            YamlValue first = keys.put(key.source(), key);
            if (first != null) {
                throw key.error(
                        "duplicate key " + key.quoted() + ", first given on line " + first.line() + "; remove one");
            }
            entries.putIfAbsent(key.source(), owner.child(value, tuple.getKeyNode(), key.printable()));
        }
        for (Node source : merged) {
            if (!(source instanceof MappingNode mapping)) {
                throw owner.error("'<<' takes a mapping, as in '<<: *defaults'");
            }
            collect(mapping, depth + 1);
        }
    }

    private static boolean hasNoColon(NodeTuple tuple) {
        Node value = tuple.getValueNode();
        return YamlValue.isNull(value)
                && value.getStartMark().getIndex() == value.getEndMark().getIndex();
    }

    /** Refuses other keys than these, and those starting with {@code x-}, which are free to hold anchors. */
    YamlMapping only(List<String> keys) {
        owner.noteFixedKeys(keys);
        entries.forEach((key, value) -> {
            if (!keys.contains(key) && !key.startsWith("x-")) {
                throw value.error("unknown key " + value.quotedKey() + Spelling.advice(key, keys));
            }
        });
        return this;
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    YamlValue required(String key) {
        YamlValue value = entries.get(key);
        if (value == null) {
            throw owner.error("the key '" + key + "' is missing; add it");
        }
        return value;
    }

    /** A key that is given must have a value: a blank {@code databases:} or {@code tls:} does not lift a limit. */
    Optional<YamlValue> optional(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    /** For collections that mean the same when absent, blank or empty. */
    Optional<YamlValue> unlessBlank(String key) {
        return optional(key).filter(value -> !value.isNull());
    }

    /** Reads a mapping from names to things. */
    <T> Map<String, T> each(BiFunction<String, YamlValue, T> reader) {
        Map<String, T> things = new LinkedHashMap<>();
        entries.forEach((name, value) -> things.put(name, reader.apply(name, value)));
        return things;
    }

    <T> Map<String, T> oneOrMore(BiFunction<String, YamlValue, T> reader) {
        if (entries.isEmpty()) {
            throw owner.error("is empty; give at least one entry");
        }
        return each(reader);
    }
}
