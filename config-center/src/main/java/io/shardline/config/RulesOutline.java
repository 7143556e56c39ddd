package io.shardline.config;

import java.util.HashMap;
import java.util.Map;

/** Reads rules that are only compared with others, such as those of servers that this process never uses. */
public final class RulesOutline {
    private RulesOutline() {}

    /** A variable that is not set stands for a number of its own, which passes for a host, a port or a password. */
    public static Rules parse(String text, Map<String, String> environment) {
        Map<String, String> completed = new HashMap<>(environment);
        int number = 0;
        for (String name : YamlDocument.variables(text)) {
            completed.putIfAbsent(name, Integer.toString(++number));
        }
        return RulesParser.parse(text, completed);
    }
}
