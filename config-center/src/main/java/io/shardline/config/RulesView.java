package io.shardline.config;

import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * Rules as an operator may see them: without passwords, and with {@code ${NAME}} unexpanded. Only valid rules have a
 * view, since in others a password may lie under any key.
 */
public final class RulesView {
    private static final int LEAST_PORT = 1024;
    private static final int PORTS = 60_000;

    private final Rules rules;
    private final Shown shown;

    private RulesView(YamlDocument document) {
        rules = RulesParser.parse(document);
        shown = Shown.of(document.root());
    }

    /**
     * Looking at rules does not call for their secrets, so a variable that is not set gets a stand-in.
     *
     * @throws RulesException if the rules are not valid
     */
    public static RulesView of(RulesDocument document, Map<String, String> environment) {
        String yaml = document.text().yaml();
        Map<String, String> standIns = new HashMap<>(environment);
        // A number will do for a password, a host, a port, a path or a name.
        YamlDocument.variables(yaml)
                .forEach(name -> standIns.putIfAbsent(
                        name, Integer.toString(LEAST_PORT + Math.floorMod(name.hashCode(), PORTS))));
        return new RulesView(new YamlDocument(yaml, standIns));
    }

    public String yaml() {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(shown.yaml(), text);
        return text.toString();
    }

    /** One line for each user, server, shard, layout, table and setting. */
    public List<String> contents() {
        return Changes.between(Shown.Fields.NONE, shown, rules);
    }

    /** One line for each thing that is added ({@code +}), removed ({@code -}) or changed ({@code ~}). */
    public List<String> changesSince(RulesView before) {
        if (rules.equals(before.rules) && variables().equals(before.variables())) {
            return List.of();
        }
        List<String> changes = Changes.between(before.shown, shown, rules);
        return changes.isEmpty() && !rules.equals(before.rules) ? List.of("~ the order of entries") : changes;
    }

    private List<String> variables() {
        return YamlDocument.variables(shown.brief());
    }
}
