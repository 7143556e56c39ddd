package io.shardline.it.monitoring;

import com.fasterxml.jackson.databind.JsonNode;
import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Service;
import io.shardline.local.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Headless Chromium, driven through ChromeDriver. It can resolve no host name, so it stays on loopback. */
final class Browser implements AutoCloseable {
    private final ChildProcess driver;
    private final String session;

    Browser(Path directory) throws Exception {
        int port = Ports.free();
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Service.HOST,
                // Over a pipe, the browser ends when its driver does.
                "--remote-debugging-pipe",
                "--hide-scrollbars",
                "--window-size=1200,1050",
                "--user-data-dir=" + directory.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        Map<String, Object> wanted = Map.of(
                "goog:chromeOptions", Map.of("binary", Programs.require("chromium", "chromium"), "args", flags),
                "goog:loggingPrefs", Map.of("browser", "WARNING"));
        driver = new ChildProcess(
                List.of(Programs.require("chromedriver", "chromium-driver"), "--port=" + port),
                Map.of(),
                directory.resolve("chromedriver.log"),
                port);
        driver.await("chromedriver", () -> Ports.accepts(port));
        session = Json.call("POST", port, "/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                .at("/value/sessionId")
                .asText();
    }

    /** Forgets the complaints about the page before. */
    void open(String url) throws Exception {
        command("POST", "/url", Map.of("url", "about:blank"));
        complaints();
        command("POST", "/url", Map.of("url", url));
    }

    JsonNode run(String script, Object... arguments) throws Exception {
        return command("POST", "/execute/sync", Map.of("script", script, "args", arguments));
    }

    /** The visible text of each element that the selector finds, with one space for each run of white space. */
    List<String> texts(String selector) throws Exception {
        List<String> texts = new ArrayList<>();
        run("return [...document.querySelectorAll(arguments[0])].map(node => node.innerText)", selector)
                .forEach(text -> texts.add(text.asText().strip().replaceAll("\\s+", " ")));
        return texts;
    }

    void await(String selector, String regex) {
        Wait.until(selector + " shows " + regex, () -> texts(selector).stream().anyMatch(text -> text.matches(regex)));
    }

    /** The console's warnings and errors since the last call, such as what the page's policy has blocked. */
    List<String> complaints() throws Exception {
        return command("POST", "/se/log", Map.of("type", "browser")).findValuesAsText("message");
    }

    void screenshot(Path file) throws Exception {
        Files.createDirectories(file.getParent());
        Files.write(
                file,
                Base64.getDecoder().decode(command("GET", "/screenshot", null).asText()));
    }

    private JsonNode command(String method, String path, @Nullable Object body)
            throws IOException, InterruptedException {
        return Json.call(method, driver.port(), "/session/" + session + path, body)
                .get("value");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        List<ProcessHandle> helpers = ProcessHandle.of(driver.pid()).stream()
                .flatMap(ProcessHandle::descendants)
                .toList();
        try (driver) {
            command("DELETE", "", null);
        } finally {
            // They can outlive the browser by a moment, and write to its profile while that is being deleted.
            helpers.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
