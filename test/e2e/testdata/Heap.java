import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Answers as the test workload does, but holds its memory on the Java heap. */
public class Heap {
    private static final List<byte[]> held = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(8080), 0);
        server.createContext("/cgroup/", Heap::cgroup);
        server.createContext("/use", Heap::use);
        server.createContext("/heap", Heap::heap);
        server.createContext("/exit", Heap::exit);
        server.start();
    }

    private static void heap(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(Long.toString(Runtime.getRuntime().maxMemory()).getBytes());
        exchange.close();
    }

    private static void exit(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, -1);
        exchange.close();
        System.exit(0);
    }

    private static void cgroup(HttpExchange exchange) throws IOException {
        Path file = Path.of("/sys/fs", exchange.getRequestURI().getPath());
        if (Files.exists(file)) {
            exchange.sendResponseHeaders(200, 0);
            Files.copy(file, exchange.getResponseBody());
        } else {
            exchange.sendResponseHeaders(404, -1);
        }
        exchange.close();
    }

    private static void use(HttpExchange exchange) throws IOException {
        int mebibytes = Integer.parseInt(exchange.getRequestURI().getQuery().replaceAll(".*mem=(\\d+).*", "$1"));
        while (held.size() < 16 * mebibytes) {
            byte[] block = new byte[64 << 10];
            Arrays.fill(block, (byte) 1);
            held.add(block);
        }
        exchange.sendResponseHeaders(200, -1);
        exchange.close();
    }
}
