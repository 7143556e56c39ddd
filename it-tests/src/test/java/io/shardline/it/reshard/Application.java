package io.shardline.it.reshard;

import java.io.IOException;
import java.util.List;

/** Tables, and what clients do with them. */
interface Application {
    int CLIENTS = 4;

    /** One client's behaviour. It writes only rows that no other client writes, and remembers what they hold. */
    interface Script {
        void step(Client client) throws IOException;
    }

    /** The statements that create the tables and their first rows. */
    List<String> setUp();

    Script script(int client);

    /** Queries that between them show every row, in a fixed order. */
    List<String> contents();
}
