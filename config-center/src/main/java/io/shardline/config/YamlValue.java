package io.shardline.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One value of the rules with its place, read as the type that its key calls for. */
final class YamlValue {
    private static final Set<String> TRUE = Set.of("true", "yes", "on");
    private static final Set<String> FALSE = Set.of("false", "no", "off");
    private static final Pattern SIZE =
            Pattern.compile("([1-9]\\d{0,14}|\\d{1,9}\\.\\d{1,2}(?= ?[KMGT])) ?(?:([KMGT])I?)?B?");

    private final YamlDocument document;
    private final Node node;
    private final Node anchor;
    private final String path;

    /** The {@code anchor} is the node whose line errors give: the key, for a value in a mapping. */
    YamlValue(YamlDocument document, Node node, Node anchor, String path) {
        document.countValue();
        this.document = document;
        this.node = node;
        this.anchor = anchor;
        this.path = path;
    }

    static boolean isNull(Node node) {
        return node instanceof ScalarNode && node.getTag().equals(Tag.NULL);
    }

    boolean isNull() {
        return isNull(node);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    /** Whether its text is on several lines, which YAML makes one of. */
    boolean joinsLines() {
        return node instanceof ScalarNode scalar
                && scalar.getScalarStyle() != DumperOptions.ScalarStyle.LITERAL
                && scalar.getEndMark().getLine() > scalar.getStartMark().getLine();
    }

    int line() {
        return anchor.getStartMark().getLine() + 1;
    }

    RulesException error(String problem) {
        return new RulesException("line " + line() + (path.isEmpty() ? "" : ", " + path) + ": " + problem);
    }

    YamlValue child(Node value, Node key, String name) {
        return new YamlValue(document, value, key, path.isEmpty() ? name : path + "." + name);
    }

    /** The same place in the rules, at the line of a node within it. */
    YamlValue at(Node inner) {
        return new YamlValue(document, inner, inner, path);
    }

    YamlMapping mapping() {
        if (node instanceof MappingNode mapping) {
            return new YamlMapping(this, mapping);
        }
        throw error(
                isNull() ? "has no value; fill it in or remove it" : "must hold keys and values, as in 'key: value'");
    }

    /** A mapping that may hold only these keys. */
    YamlMapping mapping(String... keys) {
        return mapping().only(List.of(keys));
    }

    /** The items of a list; a single value counts as a list of one. */
    List<YamlValue> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream().map(this::at).toList()
                : List.of(this);
    }

    List<YamlValue> nonEmptyItems() {
        List<YamlValue> items = items();
        if (items.isEmpty()) {
            throw error("the list is empty; give at least one entry");
        }
        return items;
    }

    /** The text as typed, in which no variable is expanded. */
    String source() {
        if (!(node instanceof ScalarNode scalar)) {
            throw error("must be a single value; put text that holds brackets or ': ' in quotes");
        }
        if (!scalar.getTag().startsWith(Tag.PREFIX) || scalar.getTag().isCustomGlobal()) {
            throw error("YAML tags are not supported; put text that starts with '!' in quotes");
        }
        if (scalar.isPlain() && scalar.getValue().matches("[“”„‘’].*")) {
            throw error("starts with a typographic quote; use \" or '");
        }
        return scalar.getValue();
    }

    /** For messages: it shows neither the environment, nor a password, nor more than a line. */
    String printable() {
        return isPassword() ? Secret.HIDDEN : Spelling.printable(source());
    }

    String quoted() {
        return "'" + printable() + "'";
    }

    String quotedKey() {
        return at(anchor).quoted();
    }

    boolean isPassword() {
        return document.isPassword(node);
    }

    Node node() {
        return node;
    }

    void noteFixedKeys(List<String> keys) {
        document.noteFixedKeys(node, keys);
    }

    /** See {@link YamlDocument#fixedKeys}. */
    Set<String> fixedKeys() {
        return document.fixedKeys(node);
    }

    String text() {
        String source = source();
        if (isNull()) {
            throw error("has no value; give one, in quotes if it is empty, is 'null', or starts with # or &");
        }
        if (source.equals(Secret.HIDDEN)) {
            throw error("is what 'shardline rules show' prints in place of a password; put the password back");
        }
        return document.expand(source, this);
    }

    int integer(int least, int most) {
        String digits = text().strip().replace("_", "");
        if (digits.matches("\\+?\\d{1,9}")) {
            int value = Integer.parseInt(digits);
            if (value >= least && value <= most) {
                return value;
            }
        }
        throw error(quoted() + " is not a whole number from " + least + " to " + most);
    }

    /** In bytes. As in a server's options, each unit is 1024 of the one before. */
    long size() {
        Matcher size = SIZE.matcher(text().strip().replace("_", "").toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int shift = size.group(2) == null ? 0 : 10 + 10 * "KMGT".indexOf(size.group(2));
            BigInteger bytes = new BigDecimal(size.group(1))
                    .multiply(BigDecimal.valueOf(1L << shift))
                    .toBigInteger();
            if (bytes.signum() > 0 && bytes.bitLength() < Long.SIZE) {
                return bytes.longValue();
            }
        }
        throw error(quoted() + " is not a size; write it as in 65536, 500KB, 256MB or 1.5GB");
    }

    boolean bool() {
        String word = text().strip().toLowerCase(Locale.ROOT);
        if (!TRUE.contains(word) && !FALSE.contains(word)) {
            throw error(quoted() + " is neither true nor false");
        }
        return TRUE.contains(word);
    }

    Duration duration() {
        return Durations.parse(text())
                .orElseThrow(() ->
                        error(quoted() + " is not a duration of up to a year; write it as in 500ms, 30s, 10m or 1h"));
    }

    Duration positiveDuration() {
        Duration duration = duration();
        if (duration.toMillis() == 0) {
            throw error("must be at least 1ms");
        }
        return duration;
    }

    Path file() {
        try {
            return Path.of(text());
        } catch (InvalidPathException e) {
            throw error(quoted() + " is not a file name");
        }
    }

    /** A constant, which the rules spell in lower case with hyphens. */
    <E extends Enum<E>> E choice(Class<E> type) {
        List<String> words = Stream.of(type.getEnumConstants())
                .map(constant -> hyphenated(constant.name()))
                .toList();
        int index = words.indexOf(hyphenated(text().strip()));
        if (index < 0) {
            throw error("unknown value " + quoted() + Spelling.advice(text(), words));
        }
        return type.getEnumConstants()[index];
    }

    /** The name of something that another part of the rules defines. */
    String reference(String kind, Collection<String> defined) {
        String name = text();
        if (!defined.contains(name)) {
            throw error("there is no " + kind + " " + quoted() + Spelling.advice(name, defined));
        }
        return name;
    }

    /** One or more names of such things, each once. */
    List<String> references(String kind, Collection<String> defined) {
        Set<String> names = new LinkedHashSet<>();
        for (YamlValue item : nonEmptyItems()) {
            if (!names.add(item.reference(kind, defined))) {
                throw item.error(kind + " " + item.quoted() + " is listed twice; remove one");
            }
        }
        return List.copyOf(names);
    }

    private static String hyphenated(String word) {
        return word.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
