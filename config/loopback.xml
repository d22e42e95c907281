<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on 127.0.0.1 alone, which the nodes use unless told otherwise.
     There is no shared memory: opening a peer's port can block every publisher for up to a second. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
      <!-- A camera's cloud comes as one burst. Linux grants no more than net.core.rmem_max. -->
      <receiveBufferSize>8388608</receiveBufferSize>
      <!-- How many processes of a domain are looked for. -->
      <maxInitialPeersRange>64</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="loopback" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <builtin>
        <!-- Naming a unicast address is what prevents the multicast socket. -->
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
