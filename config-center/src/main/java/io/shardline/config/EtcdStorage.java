package io.shardline.config;

import io.etcd.jetcd.KeyValue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The keys under one prefix. A version is the revision of the rules key, and 0 while there is no such key. */
record EtcdStorage(EtcdSession session, EtcdKeys keys) implements Storage {
    EtcdStorage(EtcdAccess access, String prefix) {
        this(new EtcdSession(access), new EtcdKeys(prefix));
    }

    @Override
    public String location() {
        return "etcd key " + keys.rules();
    }

    @Override
    public RulesDocument read() throws IOException {
        return session.get(keys.rules())
                .map(EtcdStorage::document)
                .orElseGet(() -> new RulesDocument.Unreadable(
                        0, "the key does not exist; store the rules with 'shardline rules apply'"));
    }

    @Override
    public Optional<RulesDocument> before(long version) throws IOException {
        return version > 1 ? session.getAt(keys.rules(), version - 1).map(EtcdStorage::document) : Optional.empty();
    }

    private static RulesDocument document(KeyValue stored) {
        return RulesDocument.decode(stored.getModRevision(), stored.getValue().getBytes());
    }

    @Override
    public Optional<RulesDocument.Text> accepted() throws IOException {
        return value(keys.accepted()).flatMap(AcceptedText::decode);
    }

    @Override
    public OptionalLong swap(RulesDocument expected, String yaml) throws IOException {
        byte[] value = yaml.getBytes(StandardCharsets.UTF_8);
        OptionalLong written = session.replace(keys.rules(), expected.version(), value);
        if (written.isPresent()) {
            return written;
        }
        // A member may have failed after it took the write, which the next member then refused.
        return session.get(keys.rules()).stream()
                .filter(stored -> Arrays.equals(stored.getValue().getBytes(), value))
                .mapToLong(KeyValue::getModRevision)
                .findFirst();
    }

    @Override
    public List<ProxyReport> proxies() throws IOException {
        return ProxyReport.decodeAll(list(ProxyReport.FOLDER).values());
    }

    @Override
    public Optional<byte[]> get(String folder, String name) throws IOException {
        return value(keys.in(folder, name));
    }

    private Optional<byte[]> value(String key) throws IOException {
        return session.get(key).map(stored -> stored.getValue().getBytes());
    }

    @Override
    public Map<String, byte[]> list(String folder) throws IOException {
        String prefix = keys.in(folder, "");
        Map<String, byte[]> records = new LinkedHashMap<>();
        for (KeyValue stored : session.list(prefix)) {
            records.put(
                    stored.getKey().toString(StandardCharsets.UTF_8).substring(prefix.length()),
                    stored.getValue().getBytes());
        }
        return records;
    }

    @Override
    public void create(String folder, String name, byte[] value) throws IOException {
        session.replace(keys.in(folder, name), 0, value);
    }

    @Override
    public void delete(String folder, String name) throws IOException {
        session.delete(keys.in(folder, name));
    }

    @Override
    public RulesException explain(IOException failure) {
        return new RulesException("cannot reach etcd: " + failure.getMessage(), failure);
    }

    @Override
    public void close() {
        session.close();
    }
}
