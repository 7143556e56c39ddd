package io.shardline.catalog.move;

/**
 * What proxies act on.
 *
 * @param revision counts the changes of the other components, so that a proxy can say which state it complies with
 * @param readPercent the share of reads that go to the new layout before the cutover
 * @param writesStopped whether writes to the moving tables are refused, for a move without a change stream
 * @param published whether the rules store has been given the new rules
 */
public record MoveState(long revision, Phase phase, int readPercent, boolean writesStopped, boolean published) {}
