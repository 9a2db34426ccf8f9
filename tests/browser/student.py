"""A student without a browser: speaks to a kernel as the page does."""

import asyncio
import json
import re
import time
import uuid
from urllib.parse import urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PAINTING_SECONDS = 0.0  # A page reports its time for a frame, and this student paints none.


def new_browser():
    """The headers of a browser that has run the script of the first page."""
    return {"Cookie": f"backprop-lab-browser={uuid.uuid4().hex}"}


class Student:
    async def enter(self, url):
        self.url, self.headers = url, new_browser()
        client = AsyncHTTPClient(force_instance=True)
        page = (await client.fetch(url, headers=self.headers, request_timeout=240)).body.decode()
        self.kernel = re.search(r'"kernelId": "([\w-]+)"', page)[1]
        parts, self.session = urlsplit(url), uuid.uuid4().hex
        address = f"ws://{parts.netloc}/api/kernels/{self.kernel}/channels?session_id={self.session}&{parts.query}"
        self.socket = await websocket_connect(
            HTTPRequest(address, request_timeout=240, connect_timeout=240)
        )
        self.states, self.waiting, self.heard = {}, {}, asyncio.Event()
        self.listener = asyncio.create_task(self.listen())
        control = uuid.uuid4().hex
        opening = {"comm_id": control, "target_name": "jupyter.widget.control", "data": {}}
        self.send("comm_open", opening, {"version": "1.0.0"})
        self.send("comm_msg", {"comm_id": control, "data": {"method": "request_states"}})
        await asyncio.wait_for(self.heard.wait(), 240)
        return self

    def send(self, kind, content, metadata=None):
        header = {
            "msg_id": uuid.uuid4().hex,
            "msg_type": kind,
            "session": self.session,
            "version": "5.3",
        }
        message = {
            "header": header,
            "parent_header": {},
            "metadata": metadata or {},
            "content": content,
        }
        self.socket.write_message(json.dumps(message | {"channel": "shell"}))

    async def listen(self):
        while (raw := await self.socket.read_message()) is not None:
            if isinstance(raw, bytes):  # a count, offsets, the JSON, and then buffers
                start, end = (int.from_bytes(raw[k : k + 4]) for k in (4, 8))
                raw = raw[start:end]
            content = json.loads(raw)["content"]
            data = content.get("data", {})
            if data.get("method") == "update_states":
                self.states = {comm: each["state"] for comm, each in data["states"].items()}
                self.heard.set()
            elif "target_name" in content:  # a new widget
                self.states[content["comm_id"]] = data["state"]
            elif data.get("method") == "update":
                self.states.setdefault(content["comm_id"], {}).update(data["state"])
            elif data.get("method") == "custom":
                for update in data["content"]["updates"]:
                    self.states[update["widget"]]["state"].update(update["values"])
                self.waiting.pop(data["content"]["id"]).set_result(data["content"]["result"])

    def comm(self, piece):
        return next(c for c, s in self.states.items() if f"bl-{piece}" in s.get("_dom_classes", ()))

    def state(self, piece):
        return self.states[self.comm(piece)]["state"]

    async def ask(self, piece, action, *values):
        request = {"id": uuid.uuid4().hex, "action": action, "values": values}
        answer = self.waiting[request["id"]] = asyncio.get_running_loop().create_future()
        self.send(
            "comm_msg",
            {"comm_id": self.comm(piece), "data": {"method": "custom", "content": request}},
        )
        return await asyncio.wait_for(answer, 60)

    async def watch(self, seconds):
        """Asks for frames by the rule of clock.js, and returns how many came."""
        end, quickest, queueing, gap = time.monotonic() + seconds, 9.0, False, 0.016
        under_way, frames = set(), 0

        async def tick():
            nonlocal quickest, queueing, gap, frames
            sent = time.monotonic()
            busy = await self.ask("clock", "tick", PAINTING_SECONDS)
            trip, frames = time.monotonic() - sent, frames + 1
            quickest = min(quickest, max(0, trip - busy))
            queueing = trip - busy > quickest + 0.15
            gap = max(0.016, 0.9 * busy, 1.5 * trip * queueing)

        while time.monotonic() < end:
            under_way = {task for task in under_way if not task.done() or task.result()}
            if len(under_way) < (1 if queueing else min(2 + quickest // gap, 8)):
                under_way.add(asyncio.create_task(tick()))
                await asyncio.sleep(min(gap, end - time.monotonic()))
            else:
                await asyncio.wait(
                    under_way, timeout=end - time.monotonic(), return_when="FIRST_COMPLETED"
                )
        return frames

    async def say_goodbye(self):
        address = urlsplit(self.url)._replace(path=f"/voila/api/shutdown/{self.kernel}").geturl()
        await AsyncHTTPClient(force_instance=True).fetch(address, method="POST", body="")

    def leave(self):
        self.socket.close()
