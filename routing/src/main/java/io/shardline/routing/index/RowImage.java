package io.shardline.routing.index;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;

/** Some columns of one row. */
public interface RowImage {
    /** The value of a column, which is named as its table spells it. */
    Literal value(String column);

    /** The row's key in each column of a placement. */
    default Key[] keys(Placement placement, Dialect dialect) {
        Key[] keys = new Key[placement.columns().size()];
        for (int index = 0; index < keys.length; index++) {
            KeyColumn column = placement.columns().get(index);
            Key key = column.stored(value(column.name()), dialect);
            if (key == null) {
                throw ErrorCode.UNSUPPORTED.exception("this value of '" + column.name() + "' with a global index");
            }
            keys[index] = key;
        }
        return keys;
    }
}
