"""Approval cards in Slack, and through Switch in Mattermost, Teams and Discord."""
