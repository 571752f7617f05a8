display_information:
  name: Intake Watcher
  description: Keeps your course catalogue in step with the universities' websites.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: false
  bot_user:
    display_name: Intake Watcher
    always_online: false
  slash_commands:
    - command: /intake
      description: Run, review and schedule course checks
      usage_hint: run | queue | status | why NAME | help
      should_escape: false
oauth_config:
  scopes:
    bot:
      - commands
      - chat:write
      - files:write # the workbook
      - files:read # a sheet that a reviewer hands over
      - channels:history # finds its own post after a lost reply, so that nothing is posted twice
      - groups:history # the same, in a private channel
      - usergroups:read # user groups in INTAKE_REVIEWERS
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
