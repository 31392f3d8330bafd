/* Follows Redis's reply to a command such as GET or SET, which is a line or a string. It may come in any pieces. */
#pragma once
#include <stddef.h>

/* A reply has the status that HTTP would give it. */
enum { UNFINISHED, FOUND = 200, NOT_FOUND = 404, ERROR = 500 };

typedef struct {
  char kind, is_nil;
  /* The length that a string's first line gives, and after that line, the bytes that are still to come. */
  long length, left;
} RedisReply;

static int follow_redis_reply(RedisReply *reply, const char *bytes, size_t count) {
  size_t read = 0;
  while (read < count && !reply->left) {
    char next = bytes[read++];
    if (!reply->kind) reply->kind = next;
    else if (next == '\n' && reply->kind != '$') return reply->kind == '+' || reply->kind == ':' ? FOUND : ERROR;
    else if (next == '\n' && reply->is_nil) return NOT_FOUND;
    else if (next == '\n') reply->left = reply->length + 2;
    else if (next == '-') reply->is_nil = 1;
    else if (reply->kind == '$' && next != '\r') reply->length = 10 * reply->length + next - '0';
  }
  return reply->left && (reply->left -= count - read) <= 0 ? FOUND : UNFINISHED;
}
