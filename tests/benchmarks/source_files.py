"""Writes messages as each shipped source's file: one long chat for a chat app, and else many dialogues."""

import csv
import io
import json
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

_MESSAGES_A_DIALOGUE = 8
# A chat falls silent for a day after this many, since ingest refuses a dialogue of over 10,000.
_MESSAGES_A_STRETCH = 5000
_START = datetime(2024, 7, 13)
_OUTSIDER = "wmQaBCgAAxYtLmNpRsTuVwXyZabcdefg"


class Message(NamedTuple):
    number: int
    text: str

    @property
    def side(self):
        """1 for the agent."""
        return self.number % 2

    @property
    def role(self):
        return ("user", "assistant")[self.side]

    @property
    def name(self):
        return ("林姐", "店长")[self.side]

    @property
    def dialogue(self):
        return f"d{self.number // _MESSAGES_A_DIALOGUE}"

    @property
    def time(self):
        return _START + timedelta(days=self.number // _MESSAGES_A_STRETCH, seconds=20 * self.number)

    @property
    def seconds(self):
        return int(self.time.timestamp())

    @property
    def before(self):
        """The id of the message before it in its dialogue."""
        return f"m{self.number - 1}" if self.number % _MESSAGES_A_DIALOGUE else None


def _dialogues(messages):
    return [(name, list(talk)) for name, talk in groupby(messages, lambda message: message.dialogue)]


def _pairs(messages):
    return zip(messages[::2], messages[1::2], strict=True)


def _json(document):
    return json.dumps(document, ensure_ascii=False, default=str)


def _jsonl(records):
    return "".join(_json(record) + "\n" for record in records)


def _csv(header, rows):
    csv.writer(text := io.StringIO()).writerows([header.split(","), *rows])
    return text.getvalue()


def _each_message(record, around=None):
    """JSONL, or one document that has the fields `around` and the list `messages`."""
    if around:
        return lambda messages: _json({**around, "messages": list(map(record, messages))})
    return lambda messages: _jsonl(map(record, messages))


def _each_pair(record):
    return lambda messages: _jsonl(record(*pair) for pair in _pairs(messages))


def _each_dialogue(key, record, **beside):
    return lambda messages: _jsonl(
        {"id": name, **beside, key: list(map(record, talk))} for name, talk in _dialogues(messages)
    )


def _each_row(header, row):
    return lambda messages: _csv(header, map(row, messages))


def _each_line(line, heading="", dialogue_heading=""):
    return lambda messages: (
        heading
        + "".join(
            dialogue_heading + "".join(line(message) + "\n" for message in talk) for _, talk in _dialogues(messages)
        )
    )


def _chat_message(m):
    return {"role": m.role, "content": m.text}


def _chatgpt(messages):
    def node(m):
        content = {"content_type": "text", "parts": [m.text]}
        return {"parent": m.before, "message": {"author": {"role": m.role}, "content": content}}

    return _json(
        [
            {"id": name, "current_node": f"m{talk[-1].number}", "mapping": {f"m{m.number}": node(m) for m in talk}}
            for name, talk in _dialogues(messages)
        ]
    )


def _crosswoz(messages):
    return _json(
        {
            name: {"goal": [], "messages": [{"role": ("usr", "sys")[m.side], "content": m.text} for m in talk]}
            for name, talk in _dialogues(messages)
        }
    )


def _fastgpt(messages):
    details = ([{"value": [{"text": {"content": m.text}}]} for m in talk] for _, talk in _dialogues(messages))
    return _csv("消息总数,对话详情", ([len(items), _json(items)] for items in details))


_QQ_RULE = "=" * 64
_QQ_HEADING = f"\n{_QQ_RULE}\n".join(
    ["消息记录（此消息记录为文本格式，不支持重新导入）\n", "消息分组:我的好友", "消息对象:林姐", "\n"]
)

CHAT_APPS = {
    "chatlog",
    "memotrace",
    "qq-json",
    "qq-text",
    "telegram",
    "wechatmsg",
    "weclone",
    "wecom",
    "weflow",
    "whatsapp",
}
# For each source, the file's suffix and what writes its text.
WRITERS = {
    "alpaca": ("jsonl", _each_pair(lambda q, a: {"instruction": q.text, "input": "", "output": a.text})),
    "anthropic": (
        "jsonl",
        _each_dialogue(
            "messages", lambda m: {"role": m.role, "content": [{"type": "text", "text": m.text}]}, system="简短"
        ),
    ),
    "chatgpt": ("json", _chatgpt),
    "chatlog": (
        "jsonl",
        _each_message(
            lambda m: {
                "time": m.time,
                "talker": "wxid_lin",
                "isChatRoom": False,
                "isSelf": bool(m.side),
                "type": 1,
                "subType": 0,
                "content": m.text,
            }
        ),
    ),
    "chatwoot": (
        "jsonl",
        _each_message(
            lambda m: {
                "id": m.number,
                "conversation_id": m.dialogue,
                "message_type": m.side,
                "private": False,
                "created_at": m.seconds,
                "content": m.text,
            }
        ),
    ),
    "claude": (
        "jsonl",
        lambda messages: _jsonl(
            {
                "uuid": name,
                "chat_messages": [
                    {
                        "uuid": f"m{m.number}",
                        "parent_message_uuid": m.before,
                        "sender": ("human", "assistant")[m.side],
                        "text": m.text,
                        "created_at": m.time,
                    }
                    for m in talk
                ],
            }
            for name, talk in _dialogues(messages)
        ),
    ),
    "conv": ("conv", _each_line(lambda m: f"M {m.text}", dialogue_heading="E\n")),
    "crosswoz": ("json", _crosswoz),
    "dify": (
        "jsonl",
        _each_pair(
            lambda q, a: {
                "id": f"m{a.number}",
                "parent_message_id": q.before,
                "conversation_id": q.dialogue,
                "query": q.text,
                "answer": a.text,
                "created_at": q.seconds,
            }
        ),
    ),
    "fastgpt": ("csv", _fastgpt),
    "gemini": (
        "jsonl",
        _each_dialogue("contents", lambda m: {"role": ("user", "model")[m.side], "parts": [{"text": m.text}]}),
    ),
    "jddc": ("txt", _each_line(lambda m: f"{m.dialogue}\tUSERID_1\t{m.side}\t0\t\t\t{m.text}")),
    "kdconv": ("jsonl", _each_dialogue("messages", lambda m: {"message": m.text}, name="纸伞馆")),
    "langfuse": (
        "jsonl",
        _each_pair(
            lambda q, a: {
                "id": f"t{q.number}",
                "timestamp": q.time,
                "sessionId": q.dialogue,
                "userId": None,
                "input": q.text,
                "output": a.text,
            }
        ),
    ),
    "lccc": ("json", lambda messages: _json([[" ".join(m.text) for m in talk] for _, talk in _dialogues(messages)])),
    "lines": ("txt", _each_line(lambda m: m.text, dialogue_heading="\n")),
    "medical": (
        "csv",
        lambda messages: _csv(
            "department,title,ask,answer", (["内科", "咳嗽", q.text, a.text] for q, a in _pairs(messages))
        ),
    ),
    "memotrace": (
        "csv",
        _each_row(
            "消息ID,类型,发送人,时间,内容,更多信息", lambda m: [m.number, "文本", m.name, m.time, m.text, "more"]
        ),
    ),
    "messages": ("jsonl", _each_dialogue("dialogue", lambda m: {"speaker": m.role, "utterance": m.text})),
    "native": ("jsonl", _each_dialogue("turns", lambda m: {"role": m.role, "text": m.text, "timestamp": m.time})),
    "openai": ("jsonl", _each_dialogue("messages", _chat_message)),
    "pairs": ("jsonl", _each_pair(lambda q, a: {"session_id": q.dialogue, "question": q.text, "answer": a.text})),
    "qq-json": (
        "json",
        _each_message(
            lambda m: {
                "id": str(m.number),
                "timestamp": 1000 * m.seconds,
                "sender": {"uid": m.role, "name": m.name},
                "content": {"text": m.text},
            },
            around={"chatInfo": {"name": "林姐", "type": "private", "selfUid": "assistant"}},
        ),
    ),
    "qq-text": ("txt", _each_line(lambda m: f"{m.time} {m.name}\n{m.text}\n", _QQ_HEADING)),
    "rows": ("csv", _each_row("session_id,role,time,text", lambda m: [m.dialogue, m.role, m.time, m.text])),
    "sharegpt": (
        "jsonl",
        _each_dialogue("conversations", lambda m: {"from": ("human", "gpt")[m.side], "value": m.text}),
    ),
    "swift": ("jsonl", _each_dialogue("messages", lambda m: {**_chat_message(m), "loss": True})),
    "telegram": (
        "json",
        _each_message(
            lambda m: {
                "id": m.number,
                "type": "message",
                "date": m.time,
                "from": m.name,
                "from_id": f"user{8 + m.side}",
                "text": m.text,
            },
            around={"name": "林姐", "type": "personal_chat", "id": 8},
        ),
    ),
    "transcript": ("txt", _each_line(lambda m: f"{('用户', '客服')[m.side]}：{m.text}", dialogue_heading="\n")),
    "wechatmsg": (
        "csv",
        _each_row(
            "localId,TalkerId,Type,SubType,IsSender,CreateTime,StrContent",
            lambda m: [m.number, 3, 1, 0, m.side, m.seconds, m.text],
        ),
    ),
    "weclone": (
        "csv",
        _each_row(
            "MsgSvrID,type_name,is_sender,talker,msg,CreateTime",
            lambda m: [m.number, "text", m.side, m.name, m.text, m.time],
        ),
    ),
    "wecom": (
        "jsonl",
        _each_message(
            lambda m: {
                "msgid": f"k{m.number}",
                "action": "send",
                "from": (_OUTSIDER, "shop")[m.side],
                "tolist": [("shop", _OUTSIDER)[m.side]],
                "msgtime": 1000 * m.seconds,
                "msgtype": "text",
                "text": {"content": m.text},
            }
        ),
    ),
    "weflow": (
        "json",
        _each_message(
            lambda m: {"createTime": m.seconds, "type": "文本消息", "content": m.text, "isSend": m.side},
            around={"weflow": {}, "session": {"wxid": "wxid_lin"}},
        ),
    ),
    "whatsapp": ("txt", _each_line(lambda m: f"{m.time:%d/%m/%Y, %H:%M} - {m.name}: {m.text}")),
}


def write(source, texts, folder):
    suffix, writer = WRITERS[source]
    path = folder / f"{source}.{suffix}"
    path.write_text(writer([Message(*each) for each in enumerate(texts)]), "utf-8", newline="")
    return path
