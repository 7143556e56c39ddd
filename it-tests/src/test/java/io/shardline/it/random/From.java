package io.shardline.it.random;

import java.util.List;
import java.util.stream.Stream;

/**
 * A FROM clause, without the word.
 *
 * @param identity values that, where equal, leave its rows with no difference
 */
record From(String sql, List<Value> columns, List<Value> identity) {
    static From of(Relation relation, String alias) {
        String sql = alias.equals(relation.name()) ? alias : relation.name() + " " + alias;
        return new From(sql, relation.columnsAs(alias), relation.identityAs(alias));
    }

    From with(String joinedSql, From right) {
        return new From(
                joinedSql,
                Stream.concat(columns.stream(), right.columns.stream()).toList(),
                Stream.concat(identity.stream(), right.identity.stream()).toList());
    }

    From as(String otherSql) {
        return new From(otherSql, columns, identity);
    }
}
