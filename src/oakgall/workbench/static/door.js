// Sign in with the token in the address. The browser then sends it to this port alone, until it is closed.
const token = new URLSearchParams(location.search).get("token");
const request = new XMLHttpRequest(); // since fetch leaves no credentials with the browser
request.open("HEAD", `/?token=${token}`, true, "oakgall", token);
request.onload = () => location.replace(document.querySelector("a").href);
request.send();
