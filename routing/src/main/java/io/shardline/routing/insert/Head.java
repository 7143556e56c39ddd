package io.shardline.routing.insert;

import io.shardline.routing.scan.TableName;
import java.util.List;

/**
 * An INSERT up to and including VALUES or SET.
 *
 * @param listAt the token where the column list starts, or would
 * @param listed empty where there is no column list
 * @param assignments whether the row is given by SET
 * @param resolvesConflicts whether it is REPLACE or has IGNORE
 * @param length in tokens
 */
record Head(
        TableName table, int listAt, List<String> listed, boolean assignments, boolean resolvesConflicts, int length) {}
