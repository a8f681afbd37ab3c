<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="village" tilewidth="8" tileheight="8" tilecount="8" columns="8">
 <image source="village.xpm" trans="ff00ff" width="64" height="8"/>
 <tile id="0" type="grass">
  <properties>
   <property name="cost" type="float" value="1.5"/>
  </properties>
 </tile>
 <tile id="1" type="road"/>
 <tile id="2" type="water">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="3" type="marsh">
  <properties>
   <property name="cost" type="float" value="4"/>
  </properties>
 </tile>
 <tile id="4" type="bridge">
  <properties>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="5" type="wall">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="6" type="tree">
  <objectgroup draworder="index">
   <object id="1" x="3" y="5" width="2" height="3"/>
  </objectgroup>
 </tile>
 <tile id="7" type="chest"/>
</tileset>
