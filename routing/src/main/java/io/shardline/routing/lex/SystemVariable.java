package io.shardline.routing.lex;

import java.util.Locale;
import java.util.regex.Pattern;

/** A system variable as a SYSTEM_VARIABLE token names it, with the name in lower case. */
public record SystemVariable(Scope scope, String name) {
    private static final Pattern QUOTES_AND_SPACES = Pattern.compile("[`'\"\\s]");

    public enum Scope {
        /** No scope was written. */
        IMPLICIT,
        SESSION,
        GLOBAL;

        /** The scope that an upper-case word names; IMPLICIT for any other word. */
        public static Scope of(String word) {
            return switch (word) {
                case "SESSION", "LOCAL" -> SESSION;
                case "GLOBAL", "PERSIST", "PERSIST_ONLY" -> GLOBAL;
                default -> IMPLICIT;
            };
        }
    }

    public static SystemVariable at(Tokens tokens, int index) {
        String name = QUOTES_AND_SPACES
                .matcher(tokens.source(index, index + 1).substring(2))
                .replaceAll("")
                .toLowerCase(Locale.ROOT);
        int dot = name.indexOf('.');
        Scope scope = dot < 0 ? Scope.IMPLICIT : Scope.of(name.substring(0, dot).toUpperCase(Locale.ROOT));
        return new SystemVariable(scope, scope == Scope.IMPLICIT ? name : name.substring(dot + 1));
    }
}
