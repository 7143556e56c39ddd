package io.shardline.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A YAML text as a tree of nodes. Scalars stay text, so that {@code 0123} and {@code yes} mean what their key says
 * and not what YAML 1.1 guesses. It is read with SnakeYAML, the engine under Jackson YAML, since Jackson's own tree
 * has neither aliases nor line numbers.
 */
final class YamlDocument {
    /** Aliases let a small text stand for a huge tree. */
    private static final int MAX_VALUES = 2_000_000;

    private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*+)})?");

    private final Map<String, String> environment;
    private final Node root;
    private final Set<Node> passwords = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Node, Set<String>> fixedKeys = new IdentityHashMap<>();
    private int valuesRead;

    YamlDocument(String text, Map<String, String> environment) {
        this.environment = environment;
        List<Node> documents = compose(text);
        if (documents.isEmpty()) {
            throw new RulesException("the rules are empty; they need users, servers and databases");
        }
        if (documents.size() > 1) {
            throw new RulesException("line " + (documents.get(1).getStartMark().getLine() + 1)
                    + ": a second YAML document starts here; remove the '---' before it");
        }
        root = documents.get(0);
        findPasswords(root, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    /** Starts a reading. */
    YamlValue root() {
        valuesRead = 0;
        return new YamlValue(this, root, root, "");
    }

    /** Goes by the node, which an alias shares, so that a password is known wherever else it is used. */
    private void findPasswords(Node node, Set<Node> visited) {
        if (node instanceof MappingNode mapping && visited.add(node)) {
            for (NodeTuple entry : mapping.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode key
                        && (key.getValue().equals("password") || key.getValue().equals("mask-secret"))
                        && entry.getValueNode() instanceof ScalarNode password) {
                    passwords.add(password);
                }
                findPasswords(entry.getValueNode(), visited);
            }
        } else if (node instanceof SequenceNode list && visited.add(node)) {
            list.getValue().forEach(item -> findPasswords(item, visited));
        }
    }

    /** Whether the text holds a password here, and not merely the name of a variable or the lack of a password. */
    boolean isPassword(Node node) {
        return passwords.contains(node) && !((ScalarNode) node).getValue().matches("(\\$\\{[A-Za-z_]\\w*})?");
    }

    void noteFixedKeys(Node mapping, List<String> keys) {
        fixedKeys.computeIfAbsent(mapping, node -> new LinkedHashSet<>()).addAll(keys);
    }

    /** The keys that a reading has allowed in this mapping; none if its keys are names. */
    Set<String> fixedKeys(Node mapping) {
        return fixedKeys.getOrDefault(mapping, Set.of());
    }

    /** The names of the variables that a text may use, in order. */
    static List<String> variables(String text) {
        return REFERENCE
                .matcher(text)
                .results()
                .flatMap(reference -> Stream.ofNullable(reference.group(1)))
                .toList();
    }

    static List<Node> compose(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(MAX_VALUES);
        options.setCodePointLimit(RulesDocument.MAX_BYTES);
        // Nothing is constructed from a tag; YamlValue refuses them without quoting what may be a password.
        options.setTagInspector(tag -> true);
        List<Node> documents = new ArrayList<>();
        try {
            Composer composer =
                    new Composer(new ParserImpl(new SeparatingTabs(text), options), new Resolver(), options);
            while (composer.checkNode()) {
                Node document = composer.getNode();
                if (!YamlValue.isNull(document)) {
                    documents.add(document);
                }
            }
        } catch (MarkedYAMLException e) {
            throw syntaxError(e, text);
        } catch (ReaderException e) {
            long line =
                    text.lines().takeWhile(l -> l.indexOf(e.getCodePoint()) < 0).count() + 1;
            throw new RulesException("line " + line + ": a control character; remove it, and save the rules as UTF-8");
        } catch (YAMLException e) {
            throw new RulesException("the rules cannot be read as YAML: " + e.getMessage());
        }
        return documents;
    }

    /** Neither the library's message nor its exception is passed on: both quote the line, password and all. */
    private static RulesException syntaxError(MarkedYAMLException e, String text) {
        Mark at = e.getProblemMark();
        Mark start = Objects.requireNonNullElse(e.getContextMark(), at);
        List<String> lines = text.lines().limit(at.getLine() + 1L).toList();
        String problem = String.valueOf(e.getProblem());
        // A key without a space after its colon is text, which fails only at the next line's colon.
        int first = problem.startsWith("mapping values") ? Math.max(0, start.getLine() - 1) : start.getLine();
        for (int line = first; line < lines.size(); line++) {
            if (lines.get(line).contains("\u00A0")) {
                return new RulesException("line " + (line + 1) + ": a no-break space; retype the line's spaces");
            }
            if (lines.get(line).startsWith("```")) {
                return new RulesException("line " + (line + 1) + ": a Markdown fence; remove the ``` lines");
            }
        }
        String explanation;
        if (problem.contains("undefined alias")) {
            explanation = "'*' refers to an anchor that is not defined above; put text that starts with '*' in quotes";
        } else if (problem.contains("TAB")) {
            explanation = "a tab; indent with spaces";
        } else if (problem.contains("escape")) {
            explanation = "a backslash in double quotes starts an escape; use single quotes";
        } else if (problem.startsWith("expected ',' or") && problem.endsWith("{")) {
            explanation = "an unexpected '{'; inside {...} and [...], write \"${NAME}\" in quotes";
        } else {
            boolean quotesNoText =
                    problem.matches("expected ('.*|<.*)|.* not allowed here|could not find .*|.* end of stream");
            explanation = (quotesNoText ? problem : "an unexpected character")
                    + "; check the indentation and brackets, and put text with special characters in quotes";
        }

        String opened =
                start.getLine() == at.getLine() ? "" : " (in what starts on line " + (start.getLine() + 1) + ")";
        return new RulesException(
                "line " + (at.getLine() + 1) + ", column " + (at.getColumn() + 1) + opened + ": " + explanation);
    }

    void countValue() {
        if (++valuesRead > MAX_VALUES) {
            throw new RulesException("the rules expand to more than " + MAX_VALUES + " values; use fewer aliases");
        }
    }

    /** Replaces each {@code ${NAME}}, once: what the environment gives is never read as YAML or expanded again. */
    String expand(String text, YamlValue place) {
        if (text.startsWith("$") && environment.containsKey(text.substring(1))) {
            throw place.error("names an environment variable without braces; write it as \"${NAME}\"");
        }
        return REFERENCE.matcher(text).replaceAll(reference -> {
            if (reference.group().equals("$${")) {
                return "\\${";
            }
            String name = reference.group(1);
            if (name == null) {
                throw place.error("'${' does not start a ${NAME}; write '$${' for the characters themselves");
            }
            String value = environment.get(name);
            if (value == null) {
                throw place.error(
                        "the environment variable " + name + " is not set; set it wherever the rules are read");
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
