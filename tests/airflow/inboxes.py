"""A mail server and a Slack webhook on loopback, which keep what they are sent."""

import email
import email.policy
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from aiosmtpd.controller import Controller

from tests.support.engines import free_port


class Inboxes:
    def __init__(self):
        #: Each mail's subject and HTML, and each Slack message's text.
        self.mail, self.slack = [], []
        #: How many more messages Slack will refuse.
        self.slack_refusals = 0
        inboxes = self

        class Webhook(BaseHTTPRequestHandler):
            def log_message(self, *_):
                """The path is a secret, which tests look for in all output."""

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                # As Apprise's json:// sends it, as Airflow sends it to Slack, and as Apprise does.
                text = body.get("message") or body.get("text") or body["attachments"][0]["text"]
                is_refused = inboxes.slack_refusals > 0
                if is_refused:
                    inboxes.slack_refusals -= 1
                else:
                    inboxes.slack.append(text)
                self.send_response(500 if is_refused else 200)
                self.end_headers()
                self.wfile.write(b"error" if is_refused else b"ok")

        self._smtp = Controller(self, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
        self._http = HTTPServer(("127.0.0.1", 0), Webhook)
        self.smtp_port, self.http_port = self._smtp.port, self._http.server_port
        plain = {"disable_ssl": True, "disable_tls": True, "from_email": "airflow@example.com"}
        smtp = {"conn_type": "smtp", "host": "127.0.0.1", "port": self._smtp.port, "extra": plain}
        slack = {"conn_type": "slackwebhook", "password": f"http://127.0.0.1:{self._http.server_port}/webhook"}
        self.connections = {
            "AIRFLOW_CONN_SMTP_DEFAULT": json.dumps(smtp),
            "AIRFLOW_CONN_SLACK_DEFAULT": json.dumps(slack),
            "no_proxy": "127.0.0.1",
        }

    def __enter__(self):
        self._smtp.start()
        Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._smtp.stop()
        self._http.shutdown()
        self._http.server_close()

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mail.append((message["Subject"], message.get_body(("html",)).get_content()))
        return "250 OK"
