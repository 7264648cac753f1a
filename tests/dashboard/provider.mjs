// An OpenID Connect provider on loopback, whose sign-in form admits any name.
const [modules, port, callback] = process.argv.slice(2);
const { default: Provider } = await import(`${modules}/oidc-provider/lib/index.js`);
new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "gadengine", client_secret: "not secret", redirect_uris: [callback] }],
  claims: { openid: ["sub"], profile: ["name"], email: ["email"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: `Analyst ${sub}` }) }),
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));
