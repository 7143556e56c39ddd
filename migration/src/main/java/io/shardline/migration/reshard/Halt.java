package io.shardline.migration.reshard;

import io.shardline.config.Daemons;
import io.shardline.migration.copy.Flow;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;

/**
 * Keeps a flow from writing, from just before a commit point. A source that is only renamed serves on afterwards, and what
 * the flow then read from it could overwrite a client's later write to a target. Closing a flow is too slow for the pause.
 */
final class Halt implements AutoCloseable {
    private final Flow flow;
    private final CountDownLatch begun = new CountDownLatch(1);
    private final CountDownLatch lifted = new CountDownLatch(1);

    Halt(Flow flow) {
        this.flow = flow;
    }

    /** Returns once the flow writes nothing. */
    void begin() throws InterruptedException {
        Daemons.thread("shardline-halt", this::hold).start();
        begun.await();
    }

    private void hold() {
        try {
            flow.exclusively(() -> {
                begun.countDown();
                lifted.await();
                return true;
            });
        } catch (SQLException | InterruptedException e) {
            throw new IllegalStateException("nothing interrupts this thread, and it runs no SQL", e);
        }
    }

    /** For a cutover that was undone. */
    void lift() {
        lifted.countDown();
    }

    /** Unless it was lifted, the flow never writes again. */
    @Override
    public void close() {
        if (lifted.getCount() > 0) {
            flow.close();
            lift();
        }
    }
}
