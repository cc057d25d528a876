"""Prints, as JSON, what the official Databricks SDK reads from the workspace in the DATABRICKS_ variables."""

import json
import sys

from databricks.sdk import WorkspaceClient

genie = WorkspaceClient().genie


def entries(call, field, *args, **options):
    token = None
    while True:
        page = call(*args, page_token=token, **options)
        yield from getattr(page, field) or []
        token = page.next_page_token
        if not token:
            return


def rows(message, attachment):
    if message.status.value != "COMPLETED":
        return None
    ids = message.space_id, message.conversation_id, message.message_id, attachment.attachment_id
    result = genie.get_message_attachment_query_result(*ids).statement_response.result
    return result and result.data_array


def turn(message):
    attachments = message.attachments or []
    texts = [a.text.content for a in attachments if a.text]
    rating = message.feedback and message.feedback.rating
    return {
        "SpaceID": message.space_id,
        "ConversationID": message.conversation_id,
        "MessageID": message.message_id,
        "UserID": str(message.user_id),
        "Question": message.content,
        "Answer": texts[-1] if texts else "",
        "Status": message.status.value,
        "Rating": {"POSITIVE": "up", "NEGATIVE": "down"}.get(rating and rating.value, ""),
        "Queries": [{"SQL": a.query.query, "Rows": rows(message, a)} for a in attachments if a.query],
    }


spaces = list(entries(genie.list_spaces, "spaces"))
turns = [
    turn(message)
    for space in spaces
    for conversation in entries(genie.list_conversations, "conversations", space.space_id, include_all=True)
    for message in entries(genie.list_conversation_messages, "messages", space.space_id, conversation.conversation_id)
]
json.dump({"Spaces": [space.as_dict() for space in spaces], "Turns": turns}, sys.stdout)
