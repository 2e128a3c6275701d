// A TLS proxy on loopback, with an authority and a certificate that it makes with the openssl command.
//
//     node tls_proxy.mjs FOLDER HOST SERVER_PORT ALT_NAME DAYS TLS_VERSION
//
// In FOLDER it writes authority.pem, then its port into `port`, and into `callers` the SNI name of each client that
// finishes the handshake.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { createServer } from "node:tls";

const [folder, host, serverPort, altName, days, tlsVersion] = process.argv.slice(2);
process.chdir(folder);

/** @param {string} line */
const openssl = (line) => execFileSync("openssl", line.split(" "), { stdio: "pipe" });
const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc";
openssl(`req -x509 ${newKey} -keyout authority.key -out authority.pem -subj /CN=Authority`);
openssl(`req ${newKey} -keyout proxy.key -out proxy.csr -subj /CN=Proxy -addext subjectAltName=${altName}`);
const signer = "-CA authority.pem -CAkey authority.key";
const cert = openssl(`x509 -req -in proxy.csr ${signer} -copy_extensions copy -days ${days}`);

const version = /** @type {import("node:tls").SecureVersion} */ (tlsVersion);
// Versions before 1.2 need the lowest security level.
const ciphers = "DEFAULT@SECLEVEL=0";
const proxy = createServer({ key: readFileSync("proxy.key"), cert, ciphers, minVersion: version, maxVersion: version });
proxy.on("secureConnection", (client) => {
    appendFileSync("callers", `${/** @type {{servername?: string}} */ (client).servername || "no name"}\n`);
    const server = connect(Number(serverPort), "127.0.0.1").setNoDelay();
    client.setNoDelay().pipe(server).pipe(client);
    client.on("error", () => server.destroy());
    server.on("error", () => client.destroy());
});
proxy.listen(0, host, () => {
    writeFileSync("callers", "");
    writeFileSync("port.new", String(/** @type {import("node:net").AddressInfo} */ (proxy.address()).port));
    renameSync("port.new", "port");
});
