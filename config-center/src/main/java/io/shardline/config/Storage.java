package io.shardline.config;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A file or an etcd prefix: the rules, and the named records that are kept beside them. Calls block. */
sealed interface Storage extends AutoCloseable permits EtcdStorage, FileStorage {
    int ATTEMPTS = 3;

    /** The file or key, for messages. */
    String location();

    RulesDocument read() throws IOException;

    /** The text that came before this version, if the storage itself still knows it. */
    Optional<RulesDocument> before(long version) throws IOException;

    Optional<RulesDocument.Text> accepted() throws IOException;

    /** Writes the rules unless they have changed since {@code expected} was read; then the result is empty. */
    OptionalLong swap(RulesDocument expected, String yaml) throws IOException;

    /** Of the proxies that have shown a sign of life within {@link ProxyReport#LIFE}. */
    List<ProxyReport> proxies() throws IOException;

    Optional<byte[]> get(String folder, String name) throws IOException;

    Map<String, byte[]> list(String folder) throws IOException;

    /** Does nothing if the record exists. */
    void create(String folder, String name, byte[] value) throws IOException;

    void delete(String folder, String name) throws IOException;

    /** A failure of these calls, in words for the operator. */
    RulesException explain(IOException failure);

    interface Call<T> {
        T run() throws IOException;
    }

    /** For a call that may be repeated: an election in etcd, or a first connection on a busy machine, takes a while. */
    default <T> T patiently(Call<T> call) {
        for (int attempt = 1; ; attempt++) {
            try {
                return call.run();
            } catch (IOException e) {
                if (attempt == ATTEMPTS) {
                    throw explain(e);
                }
            }
        }
    }

    @Override
    void close();
}
