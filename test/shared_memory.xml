<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS blocks a process's publishers while it checks a peer's port, by default for up to 1 s,
     which is the longest silence that a guard can be told to bear. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>memory</transport_id>
      <type>SHM</type>
      <healthy_check_timeout_ms>450</healthy_check_timeout_ms>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="memory" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>memory</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
