"""The files.* methods, and the addresses where bytes go up and come down."""

from tests.support.slack.records import Refused


def get_upload_url(workspace, arguments):
    if not workspace.rules.uploads:
        raise Refused("file_uploads_disabled")
    if not arguments.get("filename") or int(arguments.get("length") or 0) < 1:
        raise Refused("invalid_arguments", "needs a filename and a length above zero")
    file = workspace.new_file(arguments["filename"])
    return {"file_id": file.id, "upload_url": f"{workspace.url}/upload/{file.id}"}


def receive(workspace, file_id, data):
    _file(workspace, file_id, completed=False).data = data


def complete_upload(workspace, arguments):
    """With a channel, the files appear there in one message, whose ts is not returned."""
    files = [_file(workspace, entry["id"], completed=False) for entry in arguments["files"]]
    if any(file.data is None for file in files):
        raise Refused("file_not_found", "its bytes were never sent")
    channel = arguments.get("channel_id") and workspace.joined_channel(arguments["channel_id"])
    for file, entry in zip(files, arguments["files"], strict=True):
        file.title, file.completed = entry.get("title", ""), True
    if channel:
        comment = arguments.get("initial_comment", "")
        workspace.post(channel.id, comment, [], thread_ts=arguments.get("thread_ts"), files=files)
    return {"files": [{"id": file.id, "title": file.title} for file in files]}


def info(workspace, arguments):
    return {"file": _file(workspace, arguments.get("file"), completed=True).as_json()}


def delete(workspace, arguments):
    """The message that shared it stays."""
    del workspace.files[_file(workspace, arguments.get("file"), completed=True).id]
    return {}


def download(workspace, file_id):
    return _file(workspace, file_id, completed=True).data


def _file(workspace, file_id, *, completed):
    file = workspace.files.get(file_id)
    if file is None or file.completed != completed:
        raise Refused("file_not_found", str(file_id))
    return file
