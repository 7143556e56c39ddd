package io.shardline.routing.schema;

import java.util.List;

/** A stored procedure, function or trigger, as a shard has it. */
public record Routine(Kind kind, String name, String body, String sqlMode, List<Parameter> parameters) {
    public enum Kind {
        PROCEDURE,
        FUNCTION,
        TRIGGER
    }

    public enum Mode {
        IN,
        OUT,
        INOUT
    }

    public record Parameter(String name, Mode mode) {}

    public Routine {
        parameters = List.copyOf(parameters);
    }
}
