package io.shardline.server.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.shardline.server.admin.Report;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The status page: one document that holds its style and script, and the data that the script asks for. */
final class StatusPage {
    private static final String STYLE = resource("status.css");
    private static final String SCRIPT = resource("status.js");

    static final String HTML = resource("status.html")
            .replace("<style></style>", "<style>" + STYLE + "</style>")
            .replace("<script></script>", "<script>" + SCRIPT + "</script>");

    /** Lets the page run nothing but its own script, and reach nothing but the proxy. */
    static final String CONTENT_SECURITY_POLICY = "default-src 'none'; connect-src 'self'; img-src data:; style-src "
            + hash(STYLE) + "; script-src " + hash(SCRIPT) + "; frame-ancestors 'none'; base-uri 'none'";

    private StatusPage() {}

    /** For each view, its rows as objects. */
    static String json(Map<String, Report> views) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            for (Map.Entry<String, Report> view : views.entrySet()) {
                json.writeArrayFieldStart(view.getKey());
                for (List<@Nullable Object> row : view.getValue().rows()) {
                    json.writeStartObject();
                    for (int column = 0; column < row.size(); column++) {
                        json.writeObjectField(
                                view.getValue().columns().get(column).name(), row.get(column));
                    }
                    json.writeEndObject();
                }
                json.writeEndArray();
            }
            json.writeEndObject();
        }
        return text.toString();
    }

    /** A browser hashes the text after it has turned a checkout's CRLF into LF. */
    private static String resource(String name) {
        try {
            return Resources.toString(Resources.getResource(StatusPage.class, name), StandardCharsets.UTF_8)
                    .replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        byte[] hash = Hashing.sha256().hashString(text, StandardCharsets.UTF_8).asBytes();
        return "'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
    }
}
